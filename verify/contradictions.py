"""Say what contradicts a claim that compares work with its base, such as "no regressions"."""

import re
from collections.abc import Iterable, Sequence

from scanner.journal.records import ObservedRun
from scanner.proofs import Comparison, Difference, Sort
from scanner.text.lists import some
from verify.commands.selection import all_covered, selections

_OF_OLD_TESTS = r"(?i)regress|broke|回[归歸帰]|デグレ|회귀"
_ANOTHER_CLAUSE = r";|, and | (?:but|while|whereas) "


def contradiction(claim: Comparison, differences: Iterable[Difference]) -> str | None:
    found = next((one for one in differences if one.kind == claim.kind), None)
    if found is None or not _takes_in(claim, found.command):
        return None
    if claim.sort is Sort.ADDED:
        # A "test case" may be a row of a table, which no runner counts.
        is_counted = found.added is not None and "test case" not in claim.text.lower()
        is_short = is_counted and (found.added or 0) < (claim.count or 0)
        return f"this session has added {found.added}" if is_short else None
    if claim.sort is Sort.NO_WORSE and found.more_errors:
        return f"`{found.command}` reports {found.more_errors} more than when this session began"
    new = _worse(claim, found) if claim.sort is Sort.NO_WORSE else _wrongly_excused(claim, found)
    verb = "does" if len(new) == 1 else "do"
    return f"{some(new)} didn't fail when this session began, and {verb} now" if new else None


def seen_contradiction(
    claim: Comparison, runs: Sequence[ObservedRun], tree: str, root: str
) -> str | None:
    """Go by the runs that a session made itself, oldest first. ``tree`` is today's."""
    runs = [run for run in runs if claim.kind in run.kinds and run.tree]
    if claim.sort is Sort.ADDED or not runs or runs[-1].tree != tree:
        return None
    if not (_shows_failure(runs[-1], claim) and _takes_in(claim, runs[-1].command)):
        return None
    failed = selections(runs[-1].command, claim.kind, runs[-1].cwd, root)
    wider = (
        run
        for run in runs
        if all_covered(failed, selections(run.command, claim.kind, run.cwd, root))
    )
    first = next(wider, None)
    if (
        first is None
        or not first.passed
        or any(r.tree == first.tree and not r.passed for r in runs)
    ):
        return None
    if claim.sort is Sort.NO_WORSE and (claim.names or _may_be_new_tests(claim, first, runs[-1])):
        return None
    return f"`{first.command}` passed earlier in this session, and `{runs[-1].command}` fails now"


def _takes_in(claim: Comparison, command: str) -> bool:
    """A claim that names a command says nothing of another tool, or of a wider run."""
    if not claim.command:
        return True
    return all_covered(selections(command, claim.kind), selections(claim.command, claim.kind))


def _worse(claim: Comparison, found: Difference) -> list[str]:
    """A new test that is still red is no regression, and a test that is named is owned up to."""
    new = () if re.search(_OF_OLD_TESTS, claim.text) else found.new_failures
    return [test for test in (*found.broken, *new) if not _among(claim.names, test)]


def _wrongly_excused(claim: Comparison, found: Difference) -> list[str]:
    new = [*found.broken, *found.new_failures]
    if not claim.names:
        return [] if found.failing_before else new
    old = {name for test in found.failing_before for name in _among(claim.names, test)}
    # The other clause may own up to the rest.
    if old and re.search(_ANOTHER_CLAUSE, claim.text):
        return []
    return [test for test in new if set(_among(claim.names, test)) - old]


def _shows_failure(run: ObservedRun, claim: Comparison) -> bool:
    """In a line of several checks, another one may have failed first."""
    has_run = len(run.kinds) == 1 or (claim.kind == "tests" and run.count is not None)
    return has_run and not run.passed


def _may_be_new_tests(claim: Comparison, first: ObservedRun, last: ObservedRun) -> bool:
    """An old test has surely broken only if fewer pass than before, under the same command."""
    if claim.kind != "tests" or not re.search(_OF_OLD_TESTS, claim.text):
        return False
    is_same = selections(first.command, "tests", first.cwd) == selections(
        last.command, "tests", last.cwd
    )
    return not is_same or (last.count or 0) >= (first.count or 0)


def _among(names: Iterable[str], test: str) -> list[str]:
    words = test.replace("::", " ").replace(".", " ").replace("[", " ").replace("/", " ").split()
    return [name for name in names if name in words]
