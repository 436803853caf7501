"""Ask whether a command that passed checks anything: does it also pass on broken source?"""

import posixpath
import re
from dataclasses import replace

from verify.commands.grammar import Step
from verify.commands.kinds import kinds_of
from verify.explain.finding import Conclusion, obstacle
from verify.explain.memory import Memory
from verify.files.file_types import SHELL_SOURCE, SOURCE
from verify.files.roles import configures_a_tool
from verify.files.tree import digest
from verify.run.plan import Plan
from verify.run.request import Consent
from verify.run.reuse import tools_stamp
from verify.run.scripts import Followed, follow
from verify.run.series import Series
from verify.run.trial import Trial
from verify.runners import RUNNERS, TOOLS

_SETTINGS = r"[^.]*|\..*|.*\.(?:jsonc?|json5|toml|ya?ml|ini|cfg|xml|mk|gradle|kts|neon|mod)"
_SMALL_TALK = r"(?m)^(?:make: (?:Entering|Leaving) directory .*|> .*)$"


def ask_if_it_checks(series: Series, passed: Conclusion, memory: Memory) -> Conclusion:
    """Try a doubtful command on broken source, once for each command and configuration."""
    plan, trial = series.plan, passed.trial
    if said := _says_nothing_was_built(trial):
        text = f"nothing was checked ({said}). Correct the command, or its target"
        return replace(passed, finding=obstacle(text))
    doubted = [index for index, step in enumerate(plan.steps) if _is_in_doubt(step, trial)]
    if not doubted:
        return passed
    if not plan.admitted.may_experiment:
        return _untried(passed, plan, [plan.steps[index] for index in doubted])
    followed = follow(plan)
    broken = _to_break(plan, followed)
    if plan.admitted.is_allowed and not any(name.endswith(SOURCE) for name in broken):
        # There is no source to try it on, and the person vouches for it.
        return passed
    configuration = _configuration(plan, followed, broken)
    unfailing = memory.unfailing_steps(configuration)
    if unfailing is None:
        unfailing = _unfailing_steps(series.make(replace(trial.recipe, broken=broken)), plan)
        memory.note_unfailing_steps(configuration, unfailing)
    for index in doubted:
        if index in unfailing:
            return replace(passed, finding=obstacle(_explain(plan, plan.steps[index], followed)))
    return replace(passed, notices_errors=True)


def _untried(passed: Conclusion, plan: Plan, doubted: list[Step]) -> Conclusion:
    """Conclude on a pass that can't be tried on broken source.

    With no sandbox, only a known tool or the person can vouch for a command.
    """
    is_vouched_for = plan.admitted.is_allowed or plan.request.consent >= Consent.TO_COMMAND
    if is_vouched_for or not any(step.is_opaque for step in doubted):
        return passed
    text = "no sandbox: we can't try whether this script checks anything. `mesh doctor` has the fix"
    return replace(passed, finding=obstacle(text))


def ignores_failures(series: Series, passed: Trial, memory: Memory) -> bool:
    """Whether the command exits 0 even on broken source, whatever its runners report."""
    plan = series.plan
    if not plan.admitted.may_experiment:
        return True
    followed = follow(plan)
    broken = _to_break(plan, followed)
    configuration = f"exit status {_configuration(plan, followed, broken)}"
    steps = memory.unfailing_steps(configuration)
    if steps is None:
        codes = series.make(replace(passed.recipe, broken=broken)).exit_codes
        steps = [index for index, step in enumerate(plan.steps) if not codes[step]]
        memory.note_unfailing_steps(configuration, steps)
    return any(plan.steps[index].is_opaque for index in steps)


def _is_in_doubt(step: Step, trial: Trial) -> bool:
    """Say whether ``step`` might pass without checking anything.

    A known runner's report shows that tests ran, and a known build needn't parse anything.
    """
    if step.call is None:
        return True
    kinds = kinds_of(step.argv)
    if "tests" in kinds:
        has_report = trial.counts is not None and not trial.counts.is_printed
        return step.is_opaque and not has_report
    return "lint" in kinds or "types" in kinds


def _unfailing_steps(trial: Trial, plan: Plan) -> list[int]:
    if trial.build.failed:
        return []
    return [
        index
        for index, step in enumerate(plan.steps)
        if trial.exit_codes[step] == 0 and not (trial.failures and step.is_opaque)
    ]


def _to_break(plan: Plan, followed: Followed) -> frozenset[str]:
    """Return every source file, but not those that configure or start the check."""
    sources = {
        name for name in plan.hashes if name.endswith(SOURCE) and not configures_a_tool(name)
    }
    # A script that is the project's only source may be a test of its own code.
    broken = (
        sources - followed.programs - followed.helpers
        or sources - followed.programs
        or {name for name in sources if not name.endswith(SHELL_SOURCE)}
    )
    broken.update(name for name in plan.hashes if name.endswith((".md", ".rst")))
    for linter in TOOLS:
        if linter.also_reads and linter.program in followed.text:
            broken.update(name for name in plan.hashes if re.fullmatch(linter.also_reads, name))
    return frozenset(broken)


def _configuration(plan: Plan, followed: Followed, broken: frozenset[str]) -> str:
    """Return a stamp of the settings, the scripts, the tools and the kinds of source."""
    settings = [
        (name, content)
        for name, content in plan.hashes.items()
        if name not in broken
        and (name.endswith(SOURCE) or re.fullmatch(_SETTINGS, posixpath.basename(name)))
    ]
    places = {(posixpath.dirname(name), posixpath.splitext(name)[1]) for name in broken}
    is_tracked = bool(broken.intersection(plan.listing.tracked))
    variables = sorted((plan.variables | {"PATH": ""}).items())
    parts = (settings, sorted(followed.programs), sorted(places), is_tracked, variables)
    return digest(repr((*parts, plan.commit, tools_stamp(plan))))


def _says_nothing_was_built(trial: Trial) -> str | None:
    """Return the words in which a build said that it built nothing.

    A build isn't tried on broken source, so here its own word has to do.
    """
    output = re.sub(_SMALL_TALK, "", trial.output).strip()
    if trial.counts or len(output) > 1000:
        return None
    for runner in RUNNERS:
        if runner.nothing_built and (said := re.search(runner.nothing_built, output)):
            return said[0][:120]
    return None


def _explain(plan: Plan, step: Step, followed: Followed) -> str:
    subject = f"`{' '.join(step.argv)}`" if len(plan.steps) > 1 else "it"
    advice = "Make it check the source and keep its exit status"
    for runner in RUNNERS:
        if runner.advice and re.search(rf"\b{runner.program}\b", followed.text):
            advice += f". {runner.advice}"
    finding = f"{subject} also passes with a syntax error in every source file"
    return f"nothing was checked: {finding}. {advice}"
