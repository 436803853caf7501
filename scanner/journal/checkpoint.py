"""Keep the folded state in the cache, so that a process reads only the journal's end.

A checkpoint is used only if it is whole, was written by this very code, and the journal still
begins with what it was folded from. Otherwise the journal is read from its start.
"""

import contextlib
import os
import pickle
import sys
import zlib
from pathlib import Path

from scanner.files import write_atomically
from scanner.journal.log import Journal
from scanner.journal.state import State

_SCANNER = Path(__file__).parent.parent
_DEFINES_THE_STATE = ("", "journal", "contracts", "dialogs")


def load_checkpoint(path: Path, journal: Journal) -> State | None:
    """Return the state, and move ``journal`` on to where that stands."""
    try:
        data = memoryview(path.read_bytes())
    except OSError:
        return None
    if data[:4] != _checksum(data[4:]):
        return None
    position, state = pickle.loads(data[4:])
    return state if isinstance(state, State) and journal.resume(position) else None


def save_checkpoint(path: Path, journal: Journal, state: State) -> None:
    with contextlib.suppress(OSError):
        if position := journal.position():
            state.shed()
            body = pickle.dumps((position, state))
            write_atomically(path, _checksum(body) + body)


def _checksum(body: bytes | memoryview) -> bytes:
    """It covers our code too, since other code may fold or keep things otherwise."""
    stamps = [
        (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
        for folder in _DEFINES_THE_STATE
        for entry in list(os.scandir(_SCANNER / folder))
        if entry.name.endswith(".py")
    ]
    code = zlib.crc32(ascii((sys.version, sorted(stamps))).encode())
    return zlib.crc32(body, code).to_bytes(4)
