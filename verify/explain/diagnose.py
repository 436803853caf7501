"""Take a run from its first trial to a conclusion."""

from dataclasses import replace

from verify.explain.broken_source import ask_if_it_checks, ignores_failures
from verify.explain.builds import find_builds
from verify.explain.control import Control
from verify.explain.finding import Conclusion, Finding, obstacle
from verify.explain.goal import claimed_goal
from verify.explain.inventory import ignored_files, presence_stamp
from verify.explain.memory import Memory
from verify.explain.spoiled_trials import why_spoiled
from verify.run.plan import Plan
from verify.run.request import Consent
from verify.run.results.printed import says_failure
from verify.run.series import Series
from verify.run.trial import Recipe, Trial

_KEEP_STATUS = "Make it keep its exit status"


def diagnose(series: Series) -> Conclusion:
    """Make trials until the run has a conclusion.

    A passing test claim on a known runner costs one trial. Anything doubtful costs more.
    """
    plan = series.plan
    memory = Memory(plan)
    first = series.make(_first_recipe(plan, memory))
    if finding := why_spoiled(first, plan):
        return Conclusion(first, finding)
    is_met = claimed_goal(plan).is_met_by(first)
    if plan.request.experiment or (plan.request.once and not is_met):
        return Conclusion(first, is_examined=False)
    if is_met and not _may_hide_tests(first, plan, memory):
        conclusion = Conclusion(first, depends_on_ignored=bool(first.recipe.files))
    else:
        conclusion = replace(Control(series, first, memory).conclude(), depends_on_ignored=True)
    if conclusion.finding or conclusion.trial.has_failed:
        return conclusion
    if not claimed_goal(plan).is_met_by(conclusion.trial):
        return conclusion
    conclusion = ask_if_it_checks(series, conclusion, memory)
    finding = (
        conclusion.finding
        or _hidden_test_failure(series, conclusion.trial, memory)
        or _uncounted(conclusion, plan)
    )
    return replace(conclusion, finding=finding)


def _first_recipe(plan: Plan, memory: Memory) -> Recipe:
    if recipe := memory.recipe():
        return recipe
    if any(step.needs_build for step in plan.steps):
        return Recipe(builds=find_builds(plan, ignored_files(plan)))
    return Recipe()


def _may_hide_tests(trial: Trial, plan: Plan, memory: Memory) -> bool:
    """Say whether tests may have been skipped for want of an ignored file.

    Tests often skip themselves when their data, or a compiled part, is missing.
    """
    if not trial.skips or not (ignored := presence_stamp(plan)):
        return False
    return not memory.skips_are_unrelated(trial, ignored)


def _hidden_test_failure(series: Series, trial: Trial, memory: Memory) -> Finding | None:
    """Report a failure that a passing script has swallowed.

    A script may start several runners, of which only some report, and still exit 0.
    """
    if trial.counts is None or not any(step.is_opaque for step in series.plan.steps):
        return None
    if trial.was_cut_short:
        return obstacle(f"it exited 0, but a runner ended before its report. {_KEEP_STATUS}")
    if says_failure(trial.output) and ignores_failures(series, trial, memory):
        return obstacle(f"it exited 0, but printed that a test failed. {_KEEP_STATUS}")
    return None


def _uncounted(conclusion: Conclusion, plan: Plan) -> Finding | None:
    """Report a pass that has no count of tests, and nothing else to vouch for it.

    With no count, only a script that is known to notice errors can vouch for tests.
    """
    trial = conclusion.trial
    if trial.counts or not claimed_goal(plan).runs_tests:
        return None
    if says_failure(trial.output):
        return obstacle(f"it exited 0, but printed that a test failed. {_KEEP_STATUS}")
    is_typed = plan.request.consent >= Consent.TO_COMMAND and not plan.admitted.may_experiment
    is_vouched_for = conclusion.notices_errors or plan.admitted.is_allowed or is_typed
    if is_vouched_for and not trial.was_cut_short:
        return None
    return obstacle("count unreadable: no known runner reported. Name the runner's own command")
