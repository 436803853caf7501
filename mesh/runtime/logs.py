"""One bounded log file per kind of process, with secrets masked."""

import contextlib
import traceback
from datetime import datetime

from mesh.runtime.home import Home
from scanner.text.secrets import mask

_MOST_BYTES = 512 * 1024


def log(home: Home, role: str, message: str) -> None:
    """Append a line. A log that can't be written must not become a second failure."""
    path = home.logs / f"{role}.log"
    with contextlib.suppress(OSError):
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".log.1"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write(f"{datetime.now().astimezone():%Y-%m-%dT%H:%M:%S%z} {mask(message)}\n")


def log_failure(home: Home, role: str) -> None:
    """Log the exception being handled. Call it at the edge of a process."""
    log(home, role, traceback.format_exc().rstrip())
