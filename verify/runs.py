"""Run a command in a clean copy, and say what came of it."""

import errno
import os
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from scanner.errors import BadInput
from scanner.proofs import Run
from scanner.text.secrets import mask
from verify.commands.kinds import kinds_of_line
from verify.explain.diagnose import diagnose
from verify.explain.errors import first_error
from verify.explain.exit_status import unproved_kinds
from verify.explain.finding import Conclusion
from verify.explain.wrong_command import selects_nothing
from verify.run.fill import TreeChanged
from verify.run.given_secrets import given_secrets
from verify.run.launch import TimedOut
from verify.run.plan import Plan, make_plan
from verify.run.remembered import remember
from verify.run.request import Request, RunConfig
from verify.run.reuse import history_stamp, ignored_stamp, key_of
from verify.run.series import open_series

_COPY_ATTEMPTS = 3


def execute(request: Request, config: RunConfig, plan: Plan | None = None) -> Run:
    """Run ``request``. Whatever keeps it from proving anything becomes the run's obstacle.

    ``plan`` saves making one, if it is still true.
    """
    # If there can be no plan, the attempt says why.
    with suppress(BadInput, OSError):
        plan = plan or make_plan(request, config)
    run = _attempt(request, config, plan)
    given = given_secrets(config, plan)
    known = f"{given}\n{run.output}"
    output = mask(run.output, beside=given).encode(errors="replace")
    run = replace(
        run,
        command=mask(run.command),
        obstacle=run.obstacle and mask(run.obstacle, beside=known),
        cause=run.cause and mask(run.cause, beside=known),
        built_by=run.built_by and mask(run.built_by),
        output=output[max(len(output) - config.limits.output_bytes, 0) :].decode(errors="ignore"),
    )
    if request.experiment is None:
        remember(run, config)
    return run


def _attempt(request: Request, config: RunConfig, plan: Plan | None) -> Run:
    kinds = kinds_of_line(request.command)
    run = Run(
        id=f"run_{os.urandom(6).hex()}",
        at=datetime.now(UTC).isoformat(),
        checkout=str(request.checkout),
        command=request.command,
        kind=next(iter(kinds), None),
        kinds=kinds,
        cwd=request.cwd,
    )
    changing: list[str] = []
    try:
        for _ in range(_COPY_ATTEMPTS):
            plan = plan or make_plan(request, config)
            run = replace(run, key=key_of(plan), tree=plan.tree, tool=plan.steps[-1].tool)
            try:
                with open_series(plan) as series:
                    conclusion = diagnose(series)
                return _concluded(replace(run, trials=series.made), plan, conclusion)
            except TreeChanged as changed:
                changing, plan = changed.names, None
    except TimedOut as timeout:
        return replace(run, obstacle=str(timeout), output=timeout.output)
    except BadInput as error:
        return replace(run, obstacle=str(error))
    except OSError as error:
        return replace(run, obstacle=_why_no_copy(error, config))
    obstacle = (
        f"{', '.join(changing[:3])} kept changing while the tree was copied. "
        "Add it to .gitignore if it is a log, or verify again when the tree is still"
    )
    return replace(run, obstacle=obstacle)


def _why_no_copy(error: OSError, config: RunConfig) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return f"disk full: free some space for {config.scratch} and verify again"
    return f"can't make a clean copy: {error}. Fix that and verify again"


def _concluded(run: Run, plan: Plan, conclusion: Conclusion) -> Run:
    trial, finding = conclusion.trial, conclusion.finding
    if counts := trial.counts:
        run = replace(
            run,
            passed=counts.passed,
            failed=len(counts.failures),
            skipped=len(counts.skips),
            coverage=counts.coverage,
            tests=dict(counts.statuses),
            counted_from="printed" if counts.is_printed else "report",
        )
    if trial.has_failed and not conclusion.is_examined:
        run = replace(run, cause=first_error(trial))
    if finding:
        run = replace(
            run,
            obstacle=finding.text if finding.is_obstacle else None,
            cause=None if finding.is_obstacle else finding.text,
            missing_files=finding.files,
            missing_variables=finding.variables,
            needs_network=finding.needs_network,
        )
    return replace(
        run,
        seconds=trial.seconds,
        exit_code=trial.exit_code,
        output=trial.build.output + trial.output,
        sandboxed=plan.admitted.is_confined,
        built_by=" && ".join(build.label for build in trial.recipe.builds) or None,
        brought=tuple(sorted(trial.recipe.files)[:3]),
        notices_errors=conclusion.notices_errors,
        is_examined=conclusion.is_examined and not (plan.request.excused and trial.has_failed),
        flaky=conclusion.flaky,
        claimed=plan.request.claimed,
        seen_passing=run.tree in plan.request.seen_passing,
        ignored=ignored_stamp(plan) if conclusion.depends_on_ignored else None,
        history=history_stamp(plan) if trial.used_git else None,
        selects_nothing=selects_nothing(trial),
        unproved=unproved_kinds(plan, trial),
    )
