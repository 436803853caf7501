"""Length-prefixed messages on Unix sockets."""

import contextlib
import json
import os
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_LONGEST_ADDRESS = 100


def listen(path: Path) -> socket.socket:
    """Serve at ``path``. The caller holds the lock that makes the path its own."""
    server = socket.socket(socket.AF_UNIX)
    path.unlink(missing_ok=True)
    with _address(path) as address:
        server.bind(address)
    path.chmod(0o600)
    server.listen(128)
    return server


def connect(path: Path, timeout: float | None) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(timeout)
    try:
        with _address(path) as address:
            connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def send(connection: socket.socket, message: bytes) -> None:
    connection.sendall(len(message).to_bytes(4) + message)


def receive(connection: socket.socket) -> bytes:
    """Return one message, or raise `ConnectionError` if the peer left first."""
    return _exactly(connection, int.from_bytes(_exactly(connection, 4)))


def ask(path: Path, request: Any, timeout: float | None) -> Any:
    """Make one JSON round trip. Raises `OSError` if nobody answers in time."""
    with connect(path, timeout) as connection:
        send(connection, json.dumps(request).encode())
        return json.loads(receive(connection))


def poke(path: Path) -> None:
    """Make the server at ``path`` look at the world again, without waiting for it."""
    with contextlib.suppress(OSError):
        connect(path, 0).close()


def _exactly(connection: socket.socket, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        part = connection.recv(min(size - len(data), 1 << 20))
        if not part:
            raise ConnectionError("the peer closed the connection")
        data += part
    return bytes(data)


@contextlib.contextmanager
def _address(path: Path) -> Iterator[str]:
    """Yield an address for the socket at ``path``.

    An address holds about 100 bytes, so a longer path is reached from its folder, or by a link.

    Daemons live in that folder. Others can't change to it, since their threads share one folder.
    """
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        yield str(path)
    elif os.path.samefile(os.curdir, path.parent):
        yield path.name
    else:
        import tempfile

        # On macOS, TMPDIR alone takes half of an address.
        with tempfile.TemporaryDirectory(prefix="mesh-", dir="/tmp") as folder:
            os.symlink(path.parent, f"{folder}/run")
            yield f"{folder}/run/{path.name}"
