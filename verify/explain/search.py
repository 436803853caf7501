"""Find which ignored files a check needs, in a bounded number of trials."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from verify.explain.goal import Goal
from verify.explain.ignored_kinds import IgnoredKind
from verify.explain.inventory import Group, Inventory, with_groups
from verify.files.file_types import stem_of
from verify.run.series import Series
from verify.run.trial import Recipe, Trial

MOST_TRIALS = 10
"""How many a search may make, beyond those that tell the kind."""

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Needed:
    kind: IgnoredKind
    """The least harmless kind of thing without which the check doesn't pass."""
    names: list[str]
    recipe: Recipe
    """One with which the check passes."""


def find_needed(
    series: Series, base: Recipe, inventory: Inventory, goal: Goal, failed: Trial
) -> Needed:
    """Find the ignored files without which ``base`` misses ``goal``.

    ``base`` is known to miss ``goal``, and to meet it when given the whole ``inventory``.

    Kinds are added from the most harmless on. So source is blamed only if the check fails with
    everything else, and nothing but harmless files is ever part of a pass.
    """

    def passes(recipe: Recipe) -> bool:
        return goal.is_met_by(series.result_of(recipe))

    kinds = sorted({group.kind for group in inventory.groups}) or [IgnoredKind.HARMLESS]
    for kind in kinds:
        groups = [group for group in inventory.groups if group.kind is kind]
        enough = with_groups(base, groups)
        if kind is kinds[-1] or passes(enough):
            break
        base = enough
    if kind is IgnoredKind.HARMLESS:
        return Needed(kind, [], enough)

    limit = series.made + MOST_TRIALS
    said = "\n".join([failed.output, *failed.skips, *(error for _, error in failed.failures)])

    def can_try() -> bool:
        return series.made < limit

    groups.sort(key=lambda group: not any(_is_named(name, said) for name in group.files))
    groups = _fewest(groups, lambda some: passes(with_groups(base, some)), can_try)
    if kind is IgnoredKind.SOURCE and len(groups) == 1:
        files = sorted(groups[0].files, key=lambda name: not _is_named(name, said))
        files = _fewest(files, lambda some: passes(_with_files(base, some)), can_try)
        if len(files) <= 3:
            return Needed(kind, files, _with_files(base, files))
    return Needed(kind, [_name_of(group) for group in groups], with_groups(base, groups))


def _fewest(
    items: Sequence[T], passes: Callable[[Sequence[T]], bool], can_try: Callable[[], bool]
) -> list[T]:
    """Shrink ``items``, which together pass. The likeliest come first.

    The last item of the shortest passing prefix is needed. The search goes on in what lies before
    it. Whenever it has to stop, what it holds still passes.
    """
    needed: list[T] = []
    suspects = list(items)
    while suspects and can_try():
        if needed and passes(needed):
            return needed
        low, high = 0, len(suspects)
        middle = 1
        while high - low > 1 and can_try():
            if passes([*needed, *suspects[:middle]]):
                high = middle
            else:
                low = middle
            middle = (low + high) // 2
        needed.append(suspects[high - 1])
        suspects = suspects[: high - 1]
    return [*needed, *suspects]


def _with_files(recipe: Recipe, files: Sequence[str]) -> Recipe:
    return replace(recipe, files=recipe.files.union(files))


def _is_named(name: str, said: str) -> bool:
    """Say whether ``said`` mentions the file. This is only a hint at what to try first."""
    stem = stem_of(name)
    return posixpath.basename(name) in said or (len(stem) > 2 and stem in said)


def _name_of(group: Group) -> str:
    return group.files[0] if len(group.files) == 1 else group.name
