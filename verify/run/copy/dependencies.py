"""Give a copy the installed dependencies, such as ``node_modules``, as folders of its own.

Links to the user's packages would resolve outside the copy, which bundlers and compilers refuse.
So each folder gets a mirror of hard links, or of copies where a run must not be able to write
through them. A mirror is lent to one copy at a time, and kept for as long as neither side changes.
"""

import json
import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from scanner.files import write_atomically
from verify.files.tree import digest
from verify.run.copy.clean_copy import CleanCopy, remove
from verify.run.copy.files import copy_file, make_folders
from verify.runners import RUNNERS, beside_manifests

CACHE_PREFIXES = (".cache", ".vite", ".tmp")
_PACKAGE_STORES = (".pnpm", ".bun", ".store", ".bin")
_KEPT_PROJECTS = 4


@dataclass(slots=True)
class _Mirror:
    """What a mirror was made from, to tell whether it still stands for that."""

    names: list[str]
    """The entries at its top."""
    watched: list[str] = field(default_factory=list)
    """The paths whose times show any change: folders, and files that aren't hard links."""
    outside: list[str] = field(default_factory=list)
    """Where its links lead out of the project."""
    source_stamp: str = ""
    own_stamp: str = ""


def find_dependencies(originals: Sequence[Path], files: Sequence[str]) -> dict[str, Path]:
    """Return what is installed, by its place in the checkout. A worktree may borrow its main's."""
    places = {"node_modules", *beside_manifests(files, lambda runner: runner.dependencies)}
    for root in originals:
        present = [place for place in sorted(places) if os.path.exists(root / place)]
        if found := {place: root / place for place in present if not _is_committed(place, files)}:
            return found
    return {}


def _is_committed(place: str, files: Sequence[str]) -> bool:
    """A few patched files in ``node_modules`` don't make the rest of it committed."""
    if place.endswith("node_modules"):
        return False
    return any(name == place or name.startswith(f"{place}/") for name in files)


@contextmanager
def lent(place: str, source: Path, copy: CleanCopy, store: Path, link: bool) -> Iterator[list[str]]:
    """Put ``source`` at ``place`` in the copy for a while. Yield where its links lead outside."""
    target = copy.root / place
    parent = posixpath.dirname(place)
    if target.is_symlink():
        target.unlink()
    if parent not in make_folders(copy, [parent]):
        yield []
        return
    if target.exists():
        # The project commits a part of it, so it is filled in but can't be kept.
        yield _make(source, target, copy, link).outside if target.is_dir() else []
        return
    if source.is_file():
        copy_file(str(source), str(target), source.stat())
        _relocate(source, target)
        yield []
        return
    kept = store / digest(f"{copy.originals} {link}") / digest(f"{place} {source}")
    mirror = _take(kept, source, target) or _make(source, target, copy, link)
    identity = target.lstat().st_ino
    yield mirror.outside
    with suppress(OSError):
        # The run may have put something else in its place, even a link to the user's own.
        if target.lstat().st_ino == identity and target.resolve() == target:
            _keep(kept, target, mirror)


def _relocate(source: Path, target: Path) -> None:
    for runner in RUNNERS:
        if runner.relocate and source.name in runner.dependencies.split():
            text = runner.relocate(os.fsdecode(target.read_bytes()), source.parent, target.parent)
            target.write_bytes(os.fsencode(text))


def _take(kept: Path, source: Path, target: Path) -> _Mirror | None:
    try:
        mirror = _Mirror(**json.loads(kept.with_suffix(".json").read_bytes()))
        kept.rename(target)
        # What a run added at the top, such as a tool's cache.
        for name in set(os.listdir(target)) - set(mirror.names):
            remove(target / name)
        if (
            mirror.names == _top_entries(source)
            and mirror.source_stamp == _stamp(source, mirror.watched)
            and mirror.own_stamp == _stamp(target, mirror.watched)
        ):
            return mirror
    except (OSError, ValueError, TypeError):
        pass
    remove(target)
    return None


def _keep(kept: Path, target: Path, mirror: _Mirror) -> None:
    write_atomically(kept.with_suffix(".json"), json.dumps(asdict(mirror)))
    remove(kept)
    target.rename(kept)
    projects = sorted(kept.parent.parent.iterdir(), key=os.path.getmtime)
    for project in projects[:-_KEPT_PROJECTS]:
        remove(project)


def _make(source: Path, target: Path, copy: CleanCopy, link: bool) -> _Mirror:
    target.mkdir(exist_ok=True)
    mirror = _Mirror(sorted(set(_top_entries(source)) - set(os.listdir(target))))
    times = []
    with os.scandir(source) as top:
        pending = [(entry.name, entry) for entry in top if entry.name in mirror.names]
    while pending:
        name, entry = pending.pop()
        new = f"{target}/{name}"
        is_folder = entry.is_dir(follow_symlinks=False)
        if link and entry.is_file(follow_symlinks=False) and _is_in_a_package(name):
            # It fails between two file systems, and for another user's file.
            with suppress(OSError):
                os.link(entry.path, new)
                continue
        status = entry.stat(follow_symlinks=False)
        if is_folder:
            os.mkdir(new)
            with os.scandir(entry.path) as inner:
                pending += [(f"{name}/{child.name}", child) for child in inner]
        elif entry.is_symlink():
            os.symlink(_link_target(Path(entry.path), Path(new), source, copy, mirror), new)
        elif entry.is_file():
            copy_file(entry.path, new, status)
        else:
            continue
        mirror.watched.append(name)
        times.append(_time_of(status))
    mirror.source_stamp = digest(repr(times))
    mirror.own_stamp = _stamp(target, mirror.watched)
    return mirror


def _is_in_a_package(name: str) -> bool:
    """Tools rewrite their other files in place, which a hard link would pass on to the user's."""
    top, is_inside, _ = name.partition("/")
    if top.startswith("."):
        return bool(is_inside) and top in _PACKAGE_STORES and "/.prisma/" not in name
    return bool(is_inside) and top != "composer"


def _link_target(link: Path, new: Path, source: Path, copy: CleanCopy, mirror: _Mirror) -> str:
    """A link within the project stays relative, so that it holds in the next copy too."""
    written = os.readlink(link)
    target = Path(os.path.normpath(link.parent / written))
    if target.is_relative_to(source) and not os.path.isabs(written):
        return written
    if moved := copy.moved(target):
        return os.path.relpath(moved, new.parent)
    mirror.outside.append(os.path.realpath(link))
    return mirror.outside[-1]


def _top_entries(source: Path) -> list[str]:
    return sorted(name for name in os.listdir(source) if not name.startswith(CACHE_PREFIXES))


def _stamp(root: Path, names: Sequence[str]) -> str:
    return digest(repr([_time_of(os.lstat(f"{root}/{name}")) for name in names]))


def _time_of(status: os.stat_result) -> int:
    """Unlike the time of modification, this one can't be set back."""
    return status.st_ctime_ns
