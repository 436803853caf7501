"""Reach the embedder, starting it if it is absent and clearing it away if it is frozen."""

import contextlib
import json
import socket
import threading
import time
from typing import Any

from mesh import __version__
from mesh.embedder.run_files import socket_of
from mesh.runtime import processes, sockets
from mesh.runtime.home import Home

Message = dict[str, Any]

_STARTING_SECONDS = 2.0


class Link:
    """One request, which may be sent in parts. Failure comes back as a reply with a ``reason``."""

    def __init__(self, home: Home, model: str | None, seconds: float, request: Message) -> None:
        self._home, self._deadline = home, time.monotonic() + seconds
        self._connection: socket.socket | None = None
        try:
            self._connection = sockets.connect(socket_of(home), seconds)
        except OSError:
            launch(home)
        self.send(request | {"release": __version__, "model": model, "patience": seconds})

    def send(self, message: Message) -> None:
        if self._connection:
            with contextlib.suppress(OSError):
                sockets.send(self._connection, json.dumps(message).encode())

    def reply(self) -> Message:
        if self._connection is None:
            return {"reason": "the embedder is starting", "absent": True}
        try:
            self._connection.settimeout(max(self._deadline - time.monotonic(), 0.01))
            return dict(json.loads(sockets.receive(self._connection)))
        except TimeoutError:
            processes.end_frozen(self._home)
            return {"reason": "the embedder didn't answer in time", "absent": True}
        except OSError:
            launch(self._home)
            return {"reason": "the embedder is restarting", "absent": True}
        finally:
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()


def launch(home: Home) -> None:
    """Start an embedder, unless someone just did. A spare one finds the lock taken and ends."""
    marker = home.run / "embedder.starting"
    with contextlib.suppress(OSError):
        if not (marker.exists() and abs(time.time() - marker.stat().st_mtime) < _STARTING_SECONDS):
            home.create()
            marker.touch()
            processes.end_frozen(home)
            # Reaped, because a sidecar lives long enough to collect zombies.
            threading.Thread(
                target=processes.spawn(home, "mesh.embedder").wait, daemon=True
            ).start()
