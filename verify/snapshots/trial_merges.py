"""Merge worktrees with main and with each other, in a shadow, to see what would conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePosixPath

from scanner.git import GitError
from verify.snapshots.shadow import Shadow

_MOST_FILES_WITH_LINES = 20
_MOST_LINES = 5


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


def trial_merges(
    shadow: Shadow, main: Side, others: Sequence[Side], even_apart: bool = False
) -> Iterator[TrialMerge]:
    """Merge the pairs whose changes overlap; with ``even_apart``, all in which both have some."""
    own: dict[Side, set[str]] = {}
    since: dict[str, set[str]] = {}
    for side in others:
        fork = shadow.merge_base(side.commit, main.commit)
        changed = _changed(shadow, fork, side.commit) if fork else set()
        if not (fork and changed):
            continue
        own[side] = changed
        if fork not in since:
            since[fork] = _changed(shadow, fork, main.commit)
        if since[fork] and (even_apart or _overlap(changed, since[fork])):
            yield _merge(shadow, side, main)
    for one, other in combinations(own, 2):
        if even_apart or _overlap(own[one], own[other]):
            merged = _merge(shadow, one, other)
            # One of them may hold more of main, and that conflict has been told already.
            with_main = own[one] ^ own[other]
            files = {name: at for name, at in merged.conflicts.items() if name not in with_main}
            is_of_folders = _overlap(own[one] - own[other], own[other] - own[one])
            if files or is_of_folders or not merged.conflicts:
                yield TrialMerge(merged.sides, merged.tree, files or merged.conflicts)


def _changed(shadow: Shadow, old: str, new: str) -> set[str]:
    return {difference.name for difference in shadow.differences(old, new)}


def _overlap(one: set[str], other: set[str]) -> bool:
    """A file of one may be a folder of the other."""
    return bool(one & other or one & _folders(other) or other & _folders(one))


def _folders(names: set[str]) -> set[str]:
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
