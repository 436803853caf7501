"""Read the end of an agent's transcript, which is JSON Lines and may be very long."""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import Any

_TAIL = 2_000_000


def latest_lines(path: str, holding: str) -> Iterator[Any]:
    """Yield the lines that hold the text ``holding``, the newest first."""
    for line in reversed(_tail(path).splitlines()):
        if holding.encode(errors="replace") in line:
            with contextlib.suppress(ValueError, RecursionError):
                yield json.loads(line)


def first_line(path: str) -> Any:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return json.loads(file.readline(_TAIL))
    return None


def _tail(path: str) -> bytes:
    with contextlib.suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                file.seek(max(os.path.getsize(path) - _TAIL, 0))
                return file.read()
    return b""
