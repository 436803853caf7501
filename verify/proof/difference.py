"""Sum up how a check's results differ from the base's, for work that may be unfinished."""

import re
from collections.abc import Collection

from scanner.proofs import Difference, Kind, Outcome, Run
from scanner.text.secrets import mask
from verify.files.roles import Role, holds_test_cases
from verify.proof.engine import Proof, Question, prove
from verify.proof.head_and_base import run_base
from verify.proof.lab import Lab
from verify.proof.results import failing, has_passed, passing, short_name, tests_in

_MOST_NAMES = 50


def find_difference(lab: Lab, base: str, head: str, kind: Kind) -> Difference | None:
    """Return nothing if the runs show nothing."""
    proof = prove(lab, Question(base, head, retries_old_tests=False, disables=False))
    command, tests = lab.request.command, proof.report.tests
    if proof.run and kind != "tests" and tests.failing_before == (mask(command),):
        more = _count_more_errors(run_base(lab, base, command), proof.run)
        return Difference(kind, mask(command), more_errors=more)
    if proof.report.outcome is Outcome.UNVERIFIABLE or proof.run is None:
        return None
    before = run_base(lab, base, command)
    old = {mask(test) for test in passing(before) | failing(before)}
    broken = [name for name in tests.broken if _is_old(name, old)]
    if proof.report.outcome is Outcome.REFUTED and not tests.broken and has_passed(before):
        broken = [mask(command)]
    return Difference(
        kind,
        mask(command),
        broken=tuple(broken[:_MOST_NAMES]),
        new_failures=tuple(name for name in tests.broken if name not in broken)[:_MOST_NAMES],
        failing_before=tests.failing_before[:_MOST_NAMES],
        added=_count_added(proof, proof.run, before),
    )


def _count_more_errors(before: Run, now: Run) -> int:
    """Compare the tool's own totals. Two that are worded differently may be of two tools."""
    (old_words, old), (new_words, new) = _total(before), _total(now)
    return max(new - old, 0) if old_words == new_words else 0


def _total(run: Run) -> tuple[str, int]:
    """Return the last line that counts errors, without its numbers and plurals, and the count."""
    for line in reversed(run.output.splitlines()):
        if found := re.search(r"\b(\d+) (?:previous )?errors?\b", line):
            return re.sub(r"\d+|s\b", "", line), int(found[1])
    return "", 0


def _is_old(name: str, old: Collection[str]) -> bool:
    """A file, a module or a package that no longer loads fails under its own name."""
    if name.startswith("unittest.loader."):
        return any(short_name(name) in test.split(".") for test in old)
    return name in old or any(test.startswith(f"{name}::") for test in old)


def _count_added(proof: Proof, now: Run, before: Run) -> int | None:
    """There is no telling if some changed file of tests is one that the check doesn't run."""
    files = [one for one in proof.changes.of(Role.TEST) if one.new and holds_test_cases(one.name)]
    are_run = all(tests_in(now.tests, {file.name: file.new or ""}) for file in files)
    if proof.report.outcome is Outcome.REFUTED or not (now.tests and are_run):
        return None
    added = len(now.tests.keys() - before.tests.keys()) + len(proof.report.tests.flaky)
    # Rows in an old test's table, or assertions in its body, get no name of their own.
    return None if files and not added else added
