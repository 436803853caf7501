"""The embedder's life: accept requests while anyone needs it, and no longer."""

import contextlib
import json
import select
import socket
import threading
import time

from mesh import __version__
from mesh.embedder.child import Child
from mesh.embedder.indexer import Indexer
from mesh.embedder.request_handlers import answer
from mesh.embedder.run_files import MODEL_OFF, Report, read_report, socket_of, write_report
from mesh.runtime import processes, sockets
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.settings.config import load_settings

_TICK_SECONDS = 1.0
# Long enough for the next command of a script, or a restarted session, to find the model warm.
_LINGER_SECONDS = 6.0
_CLIENT_SECONDS = 30.0


class Server:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._model = load_settings(home).recall.model
        self._child = Child(home, self._model)
        self._indexer = Indexer(home, self._child if self._model else None)
        self._needed = time.monotonic()
        self._connections: set[socket.socket] = set()
        self._outdated = False
        self._report = read_report(home)

    def serve(self) -> bool:
        """Serve until done, and say whether sessions now need an embedder for another model."""
        path = socket_of(self._home)
        with sockets.listen(path) as listener:
            inode, tick = path.stat().st_ino, 0.0
            threading.Thread(target=self._indexer.run, daemon=True).start()
            if self._model:
                self._child.load()
            try:
                while not self._outdated:
                    if time.monotonic() >= tick:
                        tick = time.monotonic() + _TICK_SECONDS
                        if not (path.exists() and path.stat().st_ino == inode and self._tick()):
                            break
                    if select.select([listener], [], [], _TICK_SECONDS)[0]:
                        connection = listener.accept()[0]
                        threading.Thread(target=self._talk, args=[connection], daemon=True).start()
            finally:
                self._child.unload()
        return self._model_changed() and bool(self._indexer.live)

    def _tick(self) -> bool:
        """Look at the world, and say whether to go on."""
        settings = load_settings(self._home).recall
        sidecars = processes.running(self._home, "sidecar")
        self._indexer.live = frozenset(path for sidecar in sidecars for path in sidecar.folders)
        if self._connections or self._indexer.reading or (sidecars and self._model):
            self._needed = time.monotonic()
        self._child.unload(max(settings.idle_seconds, _TICK_SECONDS))
        self._publish()
        return settings.model == self._model and time.monotonic() - self._needed < _LINGER_SECONDS

    def _publish(self) -> None:
        embedded = self._indexer.embedded
        if embedded is None:
            embedded = self._report.embedded if self._report.model == self._model else 0
        reason = self._child.reason or self._indexer.failure
        report = Report(self._model, reason, self._child.failed_at is not None, embedded)
        if report != self._report:
            with contextlib.suppress(OSError):
                write_report(self._home, report)
                self._report = report

    def _model_changed(self) -> bool:
        return load_settings(self._home).recall.model != self._model

    def _talk(self, connection: socket.socket) -> None:
        self._connections.add(connection)
        try:
            connection.settimeout(_CLIENT_SECONDS)
            request = json.loads(sockets.receive(connection))
            # The file decides, not the client, whose settings may be older than ours.
            if request["release"] != __version__ or (
                request["model"] not in (None, self._model) and self._model_changed()
            ):
                self._outdated = True
                sockets.poke(socket_of(self._home))
            elif self._model:
                reply = answer(request, connection, self._child, self._indexer)
                if reply.get("failure") or reply.get("waiting") == 0:
                    self._publish()
                sockets.send(connection, json.dumps(reply).encode())
            else:
                sockets.send(connection, json.dumps({"failure": MODEL_OFF}).encode())
            self._needed = time.monotonic()
        except OSError:
            pass
        except Exception:
            log_failure(self._home, "embedder")
        finally:
            self._connections.discard(connection)
            connection.close()
