"""Give a copy the installed dependencies, such as ``node_modules``, as files of its own.

Links to the user's packages would resolve outside the copy, which bundlers and compilers refuse.
And a run could write through a hard link.
"""

import os
import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.contents import Entry, File, Folder, entry_at, folder_at
from verify.runners import RUNNERS, beside_manifests

CACHE_PREFIXES = (".cache", ".vite", ".tmp")


@dataclass(slots=True)
class Installed:
    """One folder or file of dependencies."""

    place: str
    entry: Entry | None = None
    outside: set[Path] = field(default_factory=set)
    """Where its links lead out of the project."""

    def add_to(self, tree: Folder) -> None:
        parent, base = posixpath.split(self.place)
        folder = folder_at(tree, parent)
        if folder is None or self.entry is None:
            return
        committed = folder.get(base)
        if isinstance(committed, dict) and isinstance(self.entry, dict):
            folder[base] = self.entry | committed
        else:
            folder[base] = self.entry


def find_dependencies(originals: Sequence[Path], files: Sequence[str]) -> dict[str, Path]:
    """Return what is installed, by its place in the checkout. A worktree may borrow its main's."""
    places = {"node_modules", *beside_manifests(files, lambda runner: runner.dependencies)}
    for root in originals:
        present = [place for place in sorted(places) if os.path.exists(root / place)]
        if found := {place: root / place for place in present if not _is_committed(place, files)}:
            return found
    return {}


def _is_committed(place: str, files: Sequence[str]) -> bool:
    """Say whether the tree itself holds the dependencies at ``place``.

    A few patched files in ``node_modules`` don't make the rest of it committed.
    """
    if place.endswith("node_modules"):
        return False
    return any(name == place or name.startswith(f"{place}/") for name in files)


def read_installed(place: str, source: Path, copy: CleanCopy) -> Installed:
    installed, target = Installed(place), copy.root / place

    def target_of(link: str) -> str:
        written = os.readlink(link)
        leads_to = os.path.normpath(os.path.join(os.path.dirname(link), written))
        if leads_to.startswith(f"{source}/") and not os.path.isabs(written):
            return written
        if moved := copy.moved(Path(leads_to)):
            return str(moved)
        installed.outside.add(Path(os.path.realpath(link)))
        return os.path.realpath(link)

    if source.is_dir():
        names = [name for name in os.listdir(source) if not name.startswith(CACHE_PREFIXES)]
        entries = {name: entry_at(f"{source}/{name}", target_of) for name in names}
        installed.entry = {name: entry for name, entry in entries.items() if entry is not None}
    elif isinstance(file := entry_at(os.path.realpath(source)), File):
        installed.entry = File(file.source, file.stamp, _relocation(source, target))
    return installed


def _relocation(source: Path, target: Path) -> Callable[[bytes], bytes] | None:
    owners = (runner for runner in RUNNERS if source.name in runner.dependencies.split())
    relocate = next((runner.relocate for runner in owners if runner.relocate), None)
    if relocate is None:
        return None
    return lambda text: os.fsencode(relocate(os.fsdecode(text), source.parent, target.parent))
