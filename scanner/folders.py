"""A watched folder, and how to list the notes in it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

_ROOT_NOTE = re.compile(r"(handoff|_inbound_|_outbound_).*\.md", re.I | re.S)


@dataclass(frozen=True, slots=True, order=True)
class Folder:
    path: str
    """A real path."""
    is_checkout: bool = False
    """At a checkout's root only handoffs and messages are notes, and subfolders are not read."""

    def holds(self, file: str) -> bool:
        parent, name = os.path.split(file)
        if self.is_checkout:
            return parent == self.path and _ROOT_NOTE.fullmatch(name) is not None
        return file.startswith(self.path + os.sep) and _is_note(name)

    def walk(self) -> Iterator[tuple[str, os.stat_result]]:
        """Yield each note with its status. Links are followed, but each folder is read once."""
        pending, visited = [self.path], {self.path}
        while pending:
            for entry in _list(pending.pop()):
                is_folder, status = _inspect(entry, self.is_checkout)
                if status:
                    yield entry.path, status
                elif is_folder and (real := os.path.realpath(entry.path)) not in visited:
                    is_inside = real.startswith(self.path + os.sep)
                    leads_back = is_inside or (self.path + os.sep).startswith(
                        real.rstrip("/") + "/"
                    )
                    if not (entry.is_symlink() and leads_back):
                        visited.add(real)
                        pending.append(entry.path)


def _is_note(name: str) -> bool:
    # Editors and macOS leave `.#x.md` and `._x.md` beside the real file.
    return name[-3:].lower() == ".md" and not name.startswith((".#", "._"))


def _list(path: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(path) as entries:
            return list(entries)
    except OSError:
        return []


def _inspect(entry: os.DirEntry[str], at_root: bool) -> tuple[bool, os.stat_result | None]:
    """Return whether to descend into ``entry``, and its status if it is a note."""
    try:
        if entry.is_dir():
            return not at_root and entry.name != ".git", None
        wanted = _ROOT_NOTE.fullmatch(entry.name) if at_root else _is_note(entry.name)
        return False, entry.stat() if wanted else None
    except OSError:
        return False, None
