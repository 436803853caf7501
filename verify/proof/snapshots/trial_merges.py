"""Merge worktrees with main and with each other, in a shadow, to see what would conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from scanner.git import GitError
from verify.proof.snapshots.shadow import Shadow

_MOST_FILES_WITH_LINES = 20
_MOST_LINES = 5
_FOLDER = "040000"


@dataclass(frozen=True, slots=True)
class Side:
    name: str
    commit: str


@dataclass(frozen=True, slots=True)
class TrialMerge:
    sides: tuple[Side, Side]
    tree: str
    conflicts: dict[str, tuple[int, ...]]
    """Each file that conflicts, with about where."""


@dataclass(frozen=True, slots=True)
class _Changes:
    files: frozenset[str]
    emptied: frozenset[str]
    """The folders that are gone. Git has the other side's new files follow one that was moved."""


def trial_merges(
    shadow: Shadow, main: Side, others: Sequence[Side], even_apart: bool = False
) -> Iterator[TrialMerge]:
    """Merge the pairs whose changes overlap; with ``even_apart``, all in which both have some."""
    own: dict[Side, _Changes] = {}
    since: dict[str, _Changes] = {}
    with_main: dict[Side, set[str]] = {side: set() for side in others}
    for side in others:
        fork = shadow.merge_base(side.commit, main.commit)
        if fork is None or not (changes := _changes(shadow, fork, side.commit)).files:
            continue
        own[side] = changes
        if fork not in since:
            since[fork] = _changes(shadow, fork, main.commit)
        if since[fork].files and (even_apart or _overlap(changes, since[fork])):
            merged = _merge(shadow, side, main)
            with_main[side].update(merged.conflicts)
            yield merged
    for one, other in combinations(own, 2):
        if even_apart or _overlap(own[one], own[other]):
            merged = _merge(shadow, one, other)
            # One of them may hold more of main, and that conflict has been told already.
            told = (with_main[one] | with_main[other]) - (own[one].files & own[other].files)
            files = {name: at for name, at in merged.conflicts.items() if name not in told}
            if files or not merged.conflicts:
                yield TrialMerge(merged.sides, merged.tree, files)


def _changes(shadow: Shadow, old: str, new: str) -> _Changes:
    """Submodules count as files."""
    fields = shadow.git("diff-tree", "-r", "-t", "-z", "--no-renames", old, new).split("\0")[:-1]
    files, emptied = set(), set()
    for details, name in zip(fields[::2], fields[1::2], strict=True):
        modes = details.removeprefix(":").split()[:2]
        if _FOLDER not in modes:
            files.add(name)
        elif modes[1] != _FOLDER:
            emptied.add(name)
    return _Changes(frozenset(files), frozenset(emptied))


def _overlap(one: _Changes, other: _Changes) -> bool:
    """A file of one may be a folder of the other."""
    return bool(
        one.files & other.files
        or (one.files | one.emptied) & _folders(other.files)
        or (other.files | other.emptied) & _folders(one.files)
    )


def _folders(names: frozenset[str]) -> set[str]:
    return {str(folder) for name in names for folder in PurePosixPath(name).parents}


def _merge(shadow: Shadow, one: Side, other: Side) -> TrialMerge:
    merge = shadow.merge(one.commit, other.commit)
    conflicts = {
        name: _lines(shadow, merge.tree, name) if number < _MOST_FILES_WITH_LINES else ()
        for number, name in enumerate(merge.conflicts)
    }
    return TrialMerge((one, other), merge.tree, conflicts)


def _lines(shadow: Shadow, tree: str, name: str) -> tuple[int, ...]:
    """Count the lines as they would be with the first side's version of each conflict."""
    try:
        text = shadow.git("cat-file", "blob", f"{tree}:{name}")
    except GitError:
        return ()
    starts, number, is_theirs = [], 1, False
    for line in text.split("\n"):
        if line.startswith("<<<<<<< "):
            starts.append(number)
        elif starts and line.rstrip() == "=======":
            is_theirs = True
        elif line.startswith(">>>>>>> "):
            is_theirs = False
        elif not is_theirs:
            number += 1
    return tuple(starts[:_MOST_LINES])
