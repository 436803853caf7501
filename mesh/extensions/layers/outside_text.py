"""The outside text that a session has seen, and what in a call was copied from it."""

import contextlib
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path

from mesh.registry.signs import outside_text_file
from mesh.runtime.home import Home
from scanner.files import write_atomically
from scanner.text.secrets import mask

_KEPT_BYTES = 1024 * 1024
_KEPT_SECONDS = 7 * 24 * 3600


class Outside:
    """Kept in files, because it is too large for a session's record and must outlast a sidecar."""

    def __init__(self, home: Home, session: str) -> None:
        self._seen = outside_text_file(home, session)
        self._own = self._seen.removesuffix(".seen") + ".own"

    @property
    def is_empty(self) -> bool:
        return not os.path.exists(self._seen)

    def take_in(self, text: str) -> None:
        _append(Path(self._seen), text)

    def clear(self, text: str) -> None:
        """Note words that the person typed, or a call that has been let through."""
        _append(Path(self._own), text)

    def first_copied(self, pieces: Iterable[str]) -> str | None:
        seen, own = _read(self._seen), _read(self._own)
        return next((p for p in pieces if _holds(seen, p) and not _holds(own, p)), None)


def _holds(text: str, piece: str) -> bool:
    plain = _plain(piece)
    # `npm install left` wasn't copied from `npm install left-pad`.
    return plain in text and bool(re.search(rf"{re.escape(plain)}(?![\w/-]*\w)", text))


def _plain(text: str) -> str:
    """Return the text masked, without quotes, and on one line.

    Quoting and line breaks change on the way from a page into a command.
    """
    return " ".join(re.sub(r"""["'`\\]""", "", mask(text)).replace("&amp;", "&").split())


def _read(file: str) -> str:
    try:
        return Path(file).read_text(encoding="utf-8", errors="replace")
    except FileNotFoundError:
        return ""


def _append(path: Path, text: str) -> None:
    if not path.exists():
        _sweep(path.parent)
        write_atomically(path, "")
    with path.open("ab") as file:
        file.write(_plain(text[:_KEPT_BYTES]).encode(errors="replace") + b"\n")
        size = file.tell()
    if size > 2 * _KEPT_BYTES:
        write_atomically(path, path.read_bytes()[-_KEPT_BYTES:].decode(errors="ignore"))


def _sweep(folder: Path) -> None:
    for old in folder.glob("*.*"):
        with contextlib.suppress(OSError):
            if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                old.unlink()
