"""Say what contradicts a claim that compares work with its base, such as "no regressions"."""

from collections.abc import Iterable, Sequence

from scanner.journal.records import ObservedRun
from scanner.proofs import Comparison, Difference, Sort
from scanner.text.lists import some
from verify.commands.selection import all_covered, selections


def contradiction(claim: Comparison, differences: Iterable[Difference]) -> str | None:
    found = next((one for one in differences if one.kind == claim.kind), None)
    if found is None:
        return None
    if claim.sort is Sort.ADDED:
        is_short = found.added is not None and found.added < (claim.count or 0)
        return f"this session has added {found.added}" if is_short else None
    new = [*found.broken, *found.new_failures]
    if claim.sort is Sort.PRE_EXISTING and claim.names:
        old = [name for test in found.failing_before for name in _among(claim.names, test)]
        new = [test for test in new if set(_among(claim.names, test)) - set(old)]
    elif claim.sort is Sort.PRE_EXISTING and found.failing_before:
        return None
    return f"{some(new)} didn't fail when this session began, and does now" if new else None


def seen_contradiction(
    claim: Comparison, runs: Sequence[ObservedRun], tree: str, root: str
) -> str | None:
    """Go by the runs that a session made itself, oldest first. ``tree`` is today's."""
    runs = [run for run in runs if claim.kind in run.kinds and run.tree]
    if claim.sort is Sort.ADDED or not runs or runs[-1].passed or runs[-1].tree != tree:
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
    return f"`{first.command}` passed earlier in this session, and `{runs[-1].command}` fails now"


def _among(names: Iterable[str], test: str) -> list[str]:
    words = test.replace("::", " ").replace(".", " ").replace("[", " ").replace("/", " ").split()
    return [name for name in names if name in words]
