"""Handling files that a crash or a second process may tear or remove."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scanner.errors import Busy


def mtime_ns(path: str | Path) -> int | None:
    """Return None for a file that is gone or out of reach."""
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    """Replace ``path`` in one step, creating its folder if needed."""
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with naming(path), open(descriptor, "wb") as file:
            file.write(data)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def keep_newest(newest: Path, count: int) -> None:
    """Delete all but ``count`` files of the folder in which ``newest`` has just been written."""
    # After the clock was set back, the newest file looks the oldest.
    others = sorted(set(newest.parent.iterdir()) - {newest}, key=lambda path: mtime_ns(path) or 0)
    for old in others[: 1 - count]:
        old.unlink(missing_ok=True)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Name ``path`` in any `OSError` that the block raises.

    A failed write, unlike a failed open, doesn't say which file it was.
    """
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


@contextmanager
def locked(path: Path, timeout: float = 30.0) -> Iterator[None]:
    """Hold the lock at ``path``, or raise `Busy`. A negative ``timeout`` waits for ever."""
    # filelock costs more to import than most commands take, and a reader never needs it.
    from filelock import FileLock, Timeout

    lock = FileLock(path, mode=0o600, thread_local=False)
    try:
        lock.acquire(timeout, poll_interval=0.005)
    except Timeout:
        raise Busy(f"{path} is held by another process. `mesh stop` ends ours.") from None
    try:
        yield
    finally:
        lock.release()
