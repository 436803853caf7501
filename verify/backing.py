"""Decide whether the runs made on one tree back a claim about it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scanner.proofs import Claim, Kind
from verify.commands.selection import Selection, all_covered, selections
from verify.files.roles import holds_test_cases
from verify.observed import compiles

_SAYS_ALL = r"(?i)\b(?:all|every)\b|全部|所有|すべて|全て|모든|모두"
_SAYS_THE_SUITE = r"(?i)\b(?:full|whole|entire|complete) (?:test[ -])?suite|全量|전체 테스트"


@dataclass(frozen=True, slots=True)
class SeenRun:
    command: str
    cwd: str | None
    kinds: tuple[str, ...]
    passed: bool
    count: int | None
    is_ours: bool = False
    """It ran in a clean copy, so only another such run overturns its failure."""


@dataclass(frozen=True, slots=True)
class Gap:
    """Why a claim isn't backed."""

    why: str
    command: str | None = None
    """The run that shows it."""


@dataclass(frozen=True, slots=True)
class _Scoped:
    run: SeenRun
    selections: list[Selection]


def find_gap(claim: Claim, runs: Sequence[SeenRun], files: Sequence[str], root: str) -> Gap | None:
    """Say why no run backs ``claim``. ``runs`` are oldest first, on the ``files`` at ``root``."""

    def scope(command: str, cwd: str | None, kind: Kind = claim.kind) -> list[Selection]:
        return [one.widened(kind, files) for one in selections(command, kind, cwd, root)]

    if claim.kind == "build" and any(_has_built(run) for run in runs[-1:]):
        return None
    scoped = [_Scoped(run, scope(run.command, run.cwd)) for run in runs if claim.kind in run.kinds]
    wanted = scope(claim.command, claim.cwd) if claim.command else []
    passing = [one for one in scoped if one.run.passed]
    backing = [one for one in passing if _covers(one, claim, wanted, files)]
    if failure := _standing_failure(claim, wanted, scoped, backing):
        return Gap("it failed on these same files", failure.command)
    if not passing:
        has_built = claim.kind == "build" and any(map(_has_built, runs))
        return None if has_built else Gap("there is no passing run since the files last changed")
    if not backing:
        return Gap("the run that passed covers less than that", passing[-1].run.command)
    return _too_few(claim, backing)


def _has_built(run: SeenRun) -> bool:
    return run.passed and "tests" in run.kinds and compiles(run.command)


def _covers(one: _Scoped, claim: Claim, wanted: list[Selection], files: Sequence[str]) -> bool:
    if wanted:
        # A message often leaves out the `cd` that came before its command.
        is_as_run = one.run.command.rpartition(" && ")[2] == claim.command and not claim.cwd
        return is_as_run or all_covered(wanted, one.selections)
    is_counted = claim.claimed and not re.search(_SAYS_THE_SUITE, claim.text)
    if claim.is_partial or is_counted:
        return runs_the_files_named(claim, one.selections, files)
    return any(selection.is_whole for selection in one.selections)


def runs_the_files_named(claim: Claim, ran: Sequence[Selection], files: Sequence[str]) -> bool:
    """Say whether the runs took in each file of tests that the claim names."""
    for word in re.findall(r"[\w/-]++(?:\.[\w/-]++)*+", claim.text) if ran else ():
        if not holds_test_cases(word):
            continue
        meant = [name for name in files if f"/{name}".endswith(f"/{word.lstrip('/')}")]
        if meant and not any(_touches(one, name) for one in ran for name in meant):
            return False
    return True


def _touches(selection: Selection, file: str) -> bool:
    return selection.holds(file) or any(path.startswith(f"{file}::") for path in selection.paths)


def _standing_failure(
    claim: Claim, wanted: list[Selection], scoped: list[_Scoped], backing: list[_Scoped]
) -> SeenRun | None:
    """Find a failure of what is claimed that no later pass has overturned."""
    for index, failed in reversed(list(enumerate(scoped))):
        if failed.run.passed or not _is_about(failed, claim, wanted, backing):
            continue
        later = [one for one in scoped[index:] if one.run.passed]
        if failed.run.is_ours:
            later = [one for one in later if one.run.is_ours]
        # One that reached no test may have been a slip of the hand.
        was_a_slip = failed.run.count is None and any(one in backing for one in later)
        if not was_a_slip and not any(all_covered(failed.selections, o.selections) for o in later):
            return failed.run
    return None


def _is_about(
    failed: _Scoped, claim: Claim, wanted: list[Selection], backing: list[_Scoped]
) -> bool:
    """Say whether the failure is of what is claimed. A wider run may fail for other tests."""
    if wanted:
        return any(all_covered([one], wanted) for one in failed.selections)
    if not is_about_all(claim):
        return bool(backing) and all(all_covered(failed.selections, o.selections) for o in backing)
    return True


def is_about_all(claim: Claim) -> bool:
    """Say whether it covers every test. One with a count does only if it says "all" too."""
    says_all = re.search(_SAYS_ALL, claim.text) or re.search(_SAYS_THE_SUITE, claim.text)
    return not claim.is_partial and (bool(says_all) or not claim.claimed)


def _too_few(claim: Claim, backing: list[_Scoped]) -> Gap | None:
    counts = [one.run.count for one in backing]
    if not claim.claimed or None in counts:
        return None
    # Runs of different tests add up.
    separate: list[_Scoped] = []
    for one in sorted(backing, key=lambda one: -(one.run.count or 0)):
        if not any(all_covered(one.selections, other.selections) for other in separate):
            separate.append(one)
    passed = sum(one.run.count or 0 for one in separate)
    if passed >= claim.claimed:
        return None
    return Gap(f"only {passed} passed", separate[0].run.command)
