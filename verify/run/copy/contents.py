"""Describe what a copy should hold, without writing anything."""

import os
import stat
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(slots=True)
class File:
    source: str
    stamp: str
    """Equal for two files only if their contents are."""
    edit: Callable[[bytes], bytes] | None = None
    """What to do to the content on its way into the copy."""


@dataclass(frozen=True, slots=True)
class Text:
    content: bytes
    mode: int = 0o644


@dataclass(frozen=True, slots=True)
class Link:
    target: str


Folder = dict[str, "Entry"]
Entry = File | Text | Link | Folder


def folder_at(top: Folder, name: str) -> Folder | None:
    """Return the folder ``name``, adding it if need be. Nothing is added through a file or link."""
    folder = top
    for part in filter(None, name.split("/")):
        inner = folder.setdefault(part, {})
        if not isinstance(inner, dict):
            return None
        folder = inner
    return folder


def put(top: Folder, name: str, entry: Entry | None) -> None:
    parent, _, base = name.rpartition("/")
    if entry is not None and (folder := folder_at(top, parent)) is not None:
        folder[base] = entry


def drop(top: Folder, name: str) -> None:
    """Leave out ``name``, and the folders that held nothing else."""
    first, _, rest = name.partition("/")
    inner = top.get(first)
    if not rest:
        top.pop(first, None)
    elif isinstance(inner, dict):
        drop(inner, rest)
        if not inner:
            del top[first]


def files_in(folder: Folder, prefix: str = "") -> dict[str, File | Text]:
    found: dict[str, File | Text] = {}
    for name, entry in folder.items():
        if isinstance(entry, dict):
            found |= files_in(entry, f"{prefix}{name}/")
        elif not isinstance(entry, Link):
            found[prefix + name] = entry
    return found


def content_of(file: File | Text) -> bytes:
    if isinstance(file, Text):
        return file.content
    content = Path(file.source).read_bytes()
    return file.edit(content) if file.edit else content


def entry_at(path: str, target_of: Callable[[str], str] = os.readlink) -> Entry | None:
    """Describe what is at ``path`` now. ``target_of`` says where a link's copy should lead."""
    try:
        status = os.lstat(path)
        if stat.S_ISDIR(status.st_mode):
            inner = ((name, entry_at(f"{path}/{name}", target_of)) for name in os.listdir(path))
            return {name: entry for name, entry in inner if entry is not None}
        if stat.S_ISLNK(status.st_mode):
            return Link(target_of(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    return File(path, stamp_of(status)) if stat.S_ISREG(status.st_mode) else None


def stamp_of(status: os.stat_result) -> str:
    """Return a stamp that changes whenever the file does.

    Unlike the time of modification, the time of change can't be set back.
    """
    return f"{status.st_ino}:{status.st_ctime_ns}"
