"""What a trial must show to count as passing."""

from dataclasses import dataclass

from verify.commands.kinds import kinds_of_line
from verify.run.plan import Plan
from verify.run.trial import Trial


@dataclass(frozen=True, slots=True)
class Goal:
    runs_tests: bool
    least_passed: int
    most_skipped: int | None = None
    excused: frozenset[str] = frozenset()
    """The tests that may fail."""

    def is_met_by(self, trial: Trial) -> bool:
        is_excused = bool(trial.failing) and trial.failing <= self.excused
        if (trial.has_failed and not is_excused) or trial.foreign_code:
            return False
        if trial.counts is None:
            # After a failed build there may simply have been no tests to run.
            return not trial.build.failed or not self.runs_tests
        if self.most_skipped is not None and len(trial.skips) > self.most_skipped:
            return False
        return trial.counts.passed >= self.least_passed


def claimed_goal(plan: Plan) -> Goal:
    runs_tests = kinds_of_line(plan.request.command) == ("tests",)
    least = plan.request.claimed or (1 if runs_tests else 0)
    return Goal(runs_tests, least, excused=plan.request.excused)
