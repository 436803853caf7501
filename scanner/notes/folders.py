"""A watched folder, and how to list the notes in it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

HANDOFF_FOLDERS = ("docs", ".claude", ".agent", ".agents", ".ai")
"""Where in a checkout, beside its root, agents leave their handoffs."""

_HANDOFF = r"(?:hand[-_]?(?:off|over)[^/]*|[^/]*[-_. ]hand[-_]?(?:off|over)(?:[-_. ]\d[^/]*)?)\.md"
_PROGRESS = r"(?:claude|agent)[-_]progress\.md"
NOTE_IN_CHECKOUT = rf"(?i:{_HANDOFF}|{_PROGRESS}|_(?:in|out)bound_[^/]*\.md)"
_ROOT_NOTE = re.compile(NOTE_IN_CHECKOUT)


@dataclass(frozen=True, slots=True, order=True)
class Folder:
    path: str
    """A real path."""
    is_checkout: bool = False
    """Among a project's own files only handoffs and messages are notes. No subfolder is read."""

    def holds(self, file: str) -> bool:
        parent, name = os.path.split(file)
        if self.is_checkout:
            return parent == self.path and _ROOT_NOTE.fullmatch(name) is not None
        return file.startswith(self.path + os.sep) and _is_note(name)

    def walk(self, *, even_closed: bool = False) -> Iterator[tuple[str, os.stat_result]]:
        """Yield each note with its status. Links are followed, but each folder is read once.

        With ``even_closed``, a folder that we may not read stands in for its notes.
        """
        if even_closed and os.path.isdir(self.path) and _is_closed(self.path):
            yield self.path, os.stat(self.path)
        for entry, _ in self._entries():
            try:
                if not entry.is_dir() or (even_closed and _is_closed(entry.path)):
                    yield entry.path, entry.stat()
            except OSError:
                continue

    def linked(self) -> Iterator[str]:
        """Yield the notes and subfolders reached through a link. No watch hears of these."""
        return (entry.path for entry, is_linked in self._entries() if is_linked)

    def _entries(self) -> Iterator[tuple[os.DirEntry[str], bool]]:
        pending, visited = [(self.path, False)], {self.path}
        is_note = _ROOT_NOTE.fullmatch if self.is_checkout else _is_note
        while pending:
            path, is_behind_link = pending.pop()
            for entry in _list(path):
                try:
                    is_linked = is_behind_link or entry.is_symlink()
                    if not entry.is_dir():
                        if is_note(entry.name):
                            yield entry, is_linked
                    elif self._enters(entry, real := os.path.realpath(entry.path), visited):
                        visited.add(real)
                        pending.append((entry.path, is_linked))
                        yield entry, is_linked
                except OSError:
                    continue

    def _enters(self, entry: os.DirEntry[str], real: str, visited: set[str]) -> bool:
        if self.is_checkout or entry.name == ".git" or real in visited:
            return False
        leads_back = os.path.commonpath([real, self.path]) in (real, self.path)
        return not (entry.is_symlink() and leads_back)


def is_named_handoff(name: str) -> bool:
    return re.fullmatch(f"(?i){_HANDOFF}|{_PROGRESS}", name) is not None


def _is_note(name: str) -> bool:
    # Editors and macOS leave `.#x.md` and `._x.md` beside the real file.
    return name[-3:].lower() == ".md" and not name.startswith((".#", "._"))


def _is_closed(folder: str) -> bool:
    return not os.access(folder, os.R_OK | os.X_OK)


def _list(path: str) -> Iterator[os.DirEntry[str]]:
    # One at a time: an entry keeps its status, and thousands would leave the sidecar larger.
    with suppress(OSError), os.scandir(path) as entries:
        yield from entries
