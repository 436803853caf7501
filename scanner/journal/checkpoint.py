"""Keep the folded state in the cache, so that a process reads only the journal's end.

A checkpoint is used only if it is whole, was written by this very code, and the journal still
begins with what it was folded from. Otherwise the journal is read from its start.
"""

import contextlib
import functools
import os
import pickle
import sys
import zlib
from pathlib import Path

import msgspec

from scanner.files import write_atomically
from scanner.journal.log import Journal
from scanner.journal.state import State

_SCANNER = Path(__file__).parent.parent
_DEFINES_THE_STATE = ("", "journal", "contracts", "dialogs", "notes")


def load_checkpoint(path: Path, journal: Journal) -> State | None:
    """Return the state, and move ``journal`` on to where that stands."""
    with contextlib.suppress(OSError):
        edition = _edition(journal)
        data = memoryview(path.read_bytes())
        if data[:4] == _checksum(data[4:], edition):
            position, state = pickle.loads(data[4:])
            return state if isinstance(state, State) and journal.resume(position) else None
    return None


def save_checkpoint(path: Path, journal: Journal, state: State) -> None:
    with contextlib.suppress(OSError):
        if position := journal.position():
            state.shed()
            body = pickle.dumps((position, state))
            write_atomically(path, _checksum(body, _edition(journal)) + body)


def _checksum(body: bytes | memoryview, edition: bytes) -> bytes:
    return zlib.crc32(body, zlib.crc32(edition)).to_bytes(4)


def _edition(journal: Journal) -> bytes:
    """Return what a checkpoint depends on besides the journal.

    Other code may fold otherwise, and under another host name the files' order differs.
    """
    return ascii((_running_code(), journal.host)).encode()


@functools.cache
def _running_code() -> str:
    """Look only once, at the first load. After an upgrade, the files are no longer our code."""
    stamps = [
        (entry.name, entry.stat().st_size, entry.stat().st_mtime_ns)
        for folder in _DEFINES_THE_STATE
        for entry in list(os.scandir(_SCANNER / folder))
        if entry.name.endswith(".py")
    ]
    return ascii((sys.version, msgspec.__version__, sorted(stamps)))
