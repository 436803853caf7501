"""Find what a checkout holds beyond its tree: what git ignores, and empty folders."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scanner.git import main_checkout
from verify.files.tree import CACHES, Listing

_MOST_EMPTY_FOLDERS = 200


@dataclass(frozen=True, slots=True)
class Ignored:
    """The outermost ignored paths. Notes, tool caches and dependencies aren't among them."""

    files: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    empty_folders: list[str] = field(default_factory=list)
    venvs: list[str] = field(default_factory=list)


def find_ignored(checkout: Path, listing: Listing, dependencies: Collection[str]) -> Ignored:
    """Look in each folder of the tree for the entries that aren't part of the tree."""
    ignored = Ignored()
    files, folders = set(listing.files), _folders_of(listing.files)
    for folder in sorted(folders):
        for entry in _entries(checkout / folder):
            name = f"{folder}/{entry.name}" if folder else entry.name
            if name in files or name in folders or name in dependencies or listing.is_note(name):
                continue
            if not entry.is_dir(follow_symlinks=False):
                if not _is_cache(entry):
                    ignored.files.append(name)
            elif os.path.isfile(f"{entry.path}/pyvenv.cfg"):
                ignored.venvs.append(name)
            elif _is_cache(entry):
                continue
            elif empty := _only_folders(checkout, name):
                ignored.empty_folders.extend(empty)
            else:
                ignored.folders.append(name)
    return ignored


def walk(checkout: Path, folder: str, listing: Listing) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Yield each file, link and folder below an ignored ``folder``, with its name."""
    pending = [folder]
    while pending:
        parent = pending.pop()
        for entry in _entries(checkout / parent):
            name = f"{parent}/{entry.name}"
            # Tools that were installed below an ignored folder need their packages.
            is_packages = entry.name in ("node_modules", ".venv")
            if listing.is_note(name) or (_is_cache(entry) and not is_packages):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(name)
            yield name, entry


def _folders_of(files: list[str]) -> set[str]:
    folders = {""}
    for name in files:
        folder = name.rpartition("/")[0]
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted(entries, key=lambda entry: entry.name)
    return []


def _is_cache(entry: os.DirEntry[str]) -> bool:
    """Whether no run could need it: a tool's cache, or another checkout."""
    if entry.name in CACHES or entry.name == ".git" or entry.name.endswith(".pyc"):
        return True
    if not entry.is_dir(follow_symlinks=False):
        return False
    return os.path.exists(f"{entry.path}/CACHEDIR.TAG") or bool(main_checkout(Path(entry.path)))


def _only_folders(checkout: Path, folder: str) -> list[str]:
    """Return ``folder`` and the folders in it, or nothing if it holds any file."""
    found = [folder]
    for name in found:
        for entry in _entries(checkout / name):
            if not entry.is_dir(follow_symlinks=False) or len(found) > _MOST_EMPTY_FOLDERS:
                return []
            found.append(f"{name}/{entry.name}")
    return found
