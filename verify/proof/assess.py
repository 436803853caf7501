"""Given that a check passes today, decide what that proves about the work."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from scanner.proofs import Run, Strength
from verify.explain.finding import some
from verify.proof.changes import Changes
from verify.proof.old_command import for_old_tests, names_outright
from verify.run.copy.overlay import Replacement


@dataclass(frozen=True, slots=True)
class Experiments:
    """The runs that can be made. Each is of today's tree with some files replaced."""

    judged: Callable[[str, Sequence[Replacement]], Run]
    """Run a command, and look into a failure."""
    expecting_failure: Callable[[Sequence[Replacement]], Run]
    """Run the check once."""


@dataclass(frozen=True, slots=True)
class Outcome:
    strength: Strength | None
    """None holds the contract."""
    reason: str


@dataclass(frozen=True)
class Assessment:
    today: Run
    least_passed: int
    changes: Changes
    old_names: Collection[str]
    start: Run
    """The check's run on the starting point."""
    experiments: Experiments

    def outcome(self) -> Outcome:
        changes = self.changes
        if not changes.names:
            return Outcome(None, "nothing has changed since it was asked for")
        if changes.unrestorable:
            names = some(changes.unrestorable)
            return Outcome(None, f"tests inside {names} were changed, and can't be put back")
        # A failure that counts no failed test is the linter's.
        if changes.silenced and has_failed(self.start) and not self.start.failed:
            names = some(changes.silenced)
            return Outcome(None, f"the checker is now told to overlook problems in {names}")
        if reason := self._why_old_tests_fail():
            return Outcome(None, reason)
        if self._work_mattered():
            return Outcome(Strength.STRONG, "failed before and passes now")
        if changes.source:
            return Outcome(Strength.WEAK, "passes, but doesn't show that the change was needed")
        return Outcome(None, "no source has changed, and nothing else shows that the work was done")

    def _why_old_tests_fail(self) -> str | None:
        run = self._old_tests
        if run is None:
            return None
        if run.selects_nothing:
            return None if self.start.selects_nothing else "none of the old tests runs any more"
        if run.obstacle:
            return f"the old tests can't be judged: {run.obstacle}"
        if has_failed(run):
            what = "old tests fail" if run.passed is not None else "check fails as it was set up"
            return f"the {what} on today's code: {run.cause or f'exit {run.exit_code}'}"
        expected = self._ran_at_start
        if run.passed is not None and run.passed < expected:
            return f"only {run.passed} of the {expected} old tests still run"
        return None

    @cached_property
    def _old_tests(self) -> Run | None:
        """Return the run of the old tests on today's code, or None if the check has none."""
        changes, check = self.changes, self.today.command
        if not changes.old_checks:
            return self.today
        added = [file.name for file in changes.old_checks if file.content is None]
        command = for_old_tests(check, self.old_names, added)
        if command is None:
            return None
        # A new test could hide an old one's failure, but not where there was none.
        if changes.adds_only_tests and has_passed(self.start):
            return self.today
        overlay = [
            file
            for file in changes.old_checks
            if not (file.name in changes.new_tests and names_outright(command, file.name))
        ]
        return self.experiments.judged(command, overlay)

    def _work_mattered(self) -> bool:
        changes, old_tests = self.changes, self._old_tests
        if not changes.old_code:
            return False
        ran_old_tests = old_tests is not None and not old_tests.selects_nothing
        is_same_check = old_tests is not None and old_tests.command == self.today.command
        if ran_old_tests and is_same_check and self._failed_for_its_code:
            return True
        if has_passed(self.start) and not changes.old_checks:
            run = self.start
        else:
            run = self.experiments.expecting_failure(changes.old_code)
        if has_failed(run):
            return True
        if run.obstacle or run.passed is None:
            return False
        # Tests inside a new source file go when it goes.
        lost_tests = bool(changes.new_source) and run.passed < (self.today.passed or 0)
        return lost_tests or run.passed < self.least_passed

    @property
    def _failed_for_its_code(self) -> bool:
        """Nobody looked into the first run, which may only have lacked a build or a file."""
        start, today = self.start, self.today
        had_the_same = (start.built_by, start.ignored) == (today.built_by, today.ignored)
        return has_failed(start) and had_the_same and bool(self.changes.source)

    @property
    def _ran_at_start(self) -> int:
        start = self.start
        if start.obstacle or start.counted_from != "report":
            return 0
        return (start.passed or 0) + (start.failed or 0)


def has_passed(run: Run) -> bool:
    return run.exit_code == 0 and not (run.failed or run.obstacle)


def has_failed(run: Run) -> bool:
    return bool(run.exit_code or run.failed) and not (run.obstacle or run.selects_nothing)
