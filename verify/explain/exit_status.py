"""Find the checks whose failure a passing command would not have shown."""

from scanner.shell import split
from verify.commands.exit_status import status_shows
from verify.commands.kinds import kinds_of
from verify.run.plan import Plan
from verify.run.results.printed import summarise
from verify.run.trial import Trial
from verify.runners.tasks import KINDS, Kinds, merged


def unproved_kinds(plan: Plan, trial: Trial) -> Kinds:
    """Return the kinds of check that may have failed although the command passed.

    Tests are known by their report. Lint, types and builds have only their exit status.
    """
    if trial.has_failed or not any(step.is_opaque for step in plan.steps):
        return ()
    if summarise(trial.output).green is False:
        found = KINDS
    else:
        found = merged(_dropped(step.argv[-1]) for step in plan.steps if step.call is None)
    return tuple(kind for kind in found if kind != "tests")


def _dropped(line: str) -> Kinds:
    """The checks that a shell goes on from when they fail, as in ``a; b`` and ``a || true``."""
    commands = split(line)
    lost = [command for at, command in enumerate(commands) if not status_shows(commands, at)]
    return merged(kinds_of(command.argv) for command in lost)
