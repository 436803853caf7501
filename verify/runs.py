"""Run a command in a clean copy, and say what came of it."""

import errno
import glob
import os
import shutil
import time
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from scanner.errors import BadInput
from scanner.masking import mask
from scanner.proofs import Run
from verify.causes import Scene, explain_failure, explain_success, idle
from verify.commands.grammar import Step, explain
from verify.commands.kinds import kinds_of_line
from verify.copy.clean_copy import CleanCopy, copy_commit, copy_files, give_history, new_room
from verify.copy.dependencies import overlay_modules
from verify.copy.environment import for_step
from verify.copy.process import Exit, run_to_end
from verify.copy.tree import tree_id
from verify.copy.venv import overlay_venv
from verify.counts.printed import plain, summarise
from verify.counts.reports import TestCounts, read_reports
from verify.plan import Plan, Request, RunConfig, key_of, make_plan
from verify.runners.runner import Refused

_COPY_ATTEMPTS = 3
# However little is kept, the cause is looked for in this much.
_LEAST_READ = 256 * 1024


def execute(request: Request, site: RunConfig) -> Run:
    """Run ``request``. Whatever keeps it from proving anything becomes the run's obstacle."""
    run = _attempt(request, site)
    if not run.obstacle and (run.exit_code or run.failed):
        again = _attempt(request, site)
        if not (again.obstacle or again.exit_code or again.failed):
            flaky = f"flaky: it failed ({run.cause}), then passed. Mend the test and verify again"
            run = replace(run, obstacle=flaky) if again.tree == run.tree else again
    output = mask(run.output).encode(errors="replace")
    return replace(
        run,
        command=mask(run.command),
        obstacle=run.obstacle and mask(run.obstacle),
        cause=run.cause and mask(run.cause),
        output=output[max(len(output) - site.limits.output_bytes, 0) :].decode(errors="ignore"),
    )


def _attempt(request: Request, site: RunConfig) -> Run:
    kinds = kinds_of_line(request.command)
    run = Run(
        id=f"run_{os.urandom(6).hex()}",
        at=datetime.now(UTC).isoformat(),
        checkout=str(request.checkout),
        command=request.command,
        kind=next(iter(kinds), None),
        kinds=kinds,
    )
    try:
        for _ in range(_COPY_ATTEMPTS):
            plan = make_plan(request, site)
            tool = plan.steps[-1][0].call.tool
            run = replace(run, key=key_of(plan, request, site), tree=plan.tree, tool=tool)
            with new_room(site.scratch, plan.roots) as room:
                if _furnish(room, plan, request, site):
                    return _run_in(room, run, plan, request, site)
        obstacle = "the tree kept changing while it was copied. Verify again when it is still"
    except Refused as refused:
        obstacle = explain(refused)
    except BadInput as error:
        obstacle = str(error)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error)
        obstacle = f"can't make a clean copy: {error}. Mend that and verify again"
        if is_full:
            obstacle = f"disk full: free some space for {site.scratch} and verify again"
    return replace(run, obstacle=obstacle)


def _furnish(room: CleanCopy, plan: Plan, request: Request, site: RunConfig) -> bool:
    """Fill the room. False if the tree changed meanwhile, so that the copy is of no tree at all."""
    checkout = plan.roots[0]
    if plan.commit:
        copy_commit(plan.roots, room.copy, plan.commit, site.environ)
        copy_files(room, plan.extras)
    else:
        give_history(room, site.environ)
        copy_files(room, [*plan.files, *plan.extras])
        if tree_id(checkout, site.cache, site.environ, request.exclude) != plan.tree:
            return False
    for place, modules in plan.modules.items():
        overlay_modules(modules, room.copy / place, room)
    (room.path / "reports").mkdir()
    return True


def _run_in(room: CleanCopy, run: Run, plan: Plan, request: Request, site: RunConfig) -> Run:
    started = time.monotonic()
    deadline = started + site.limits.run_seconds
    keep = max(site.limits.output_bytes, _LEAST_READ)
    ended = Exit(0, "")
    for step, venv in plan.steps:
        cwd = room.copy / step.cwd
        if not (cwd.is_dir() and cwd.resolve().is_relative_to(room.copy)):
            raise BadInput(f"a clean copy has no folder {step.cwd}. Correct the claim's cwd")
        variables = plan.variables | dict(step.variables)
        overlay = venv and overlay_venv(venv, room)
        env = for_step(variables, room, overlay, cwd, request.coverage)
        last = run_to_end(_argv(step, cwd, env["PATH"]), cwd, env, room.path, deadline, keep)
        ended = Exit(last.code, ended.output + last.output)
        if last.code != 0:
            break
        if reason := idle(plain(last.output)):
            raise BadInput(reason.replace(str(room.copy), "."))
    output = plain(ended.output).replace(f"{room.copy}/", "")
    run = replace(run, seconds=round(time.monotonic() - started, 3), output=output)
    if ended.code is None:
        limit = f"{site.limits.run_seconds:g} s"
        obstacle = f"timeout after {limit}: name fewer tests, or raise limits.run_seconds"
        return replace(run, obstacle=obstacle)
    scene = Scene(room, plan, site.environ, step, output, read_reports(room.path / "reports"))
    return _concluded(replace(run, exit_code=ended.code), scene)


def _argv(step: Step, cwd: Path, path: str) -> list[str]:
    program = step.words[0].text
    if not shutil.which(cwd / program if "/" in program else program, path=path):
        raise BadInput(f"tool missing: {program} isn't installed. Install it, or put it on PATH")
    argv = []
    for word in step.words:
        matches = sorted(glob.glob(word.text, root_dir=cwd)) if word.globs else []
        argv += [f"./{name}" if name.startswith("-") else name for name in matches] or [word.text]
    return argv


def _concluded(run: Run, scene: Scene) -> Run:
    tally = scene.tally
    if tally is None and run.tool == "sh":
        # The person vouched for this command, and no probe knows its runner.
        summary = summarise(run.output)
        tally = TestCounts(summary.count) if summary.green and summary.count is not None else None
    if tally:
        run = replace(
            run,
            passed=tally.passed,
            failed=len(tally.failures),
            skipped=len(tally.skips),
            coverage=tally.coverage,
        )
    if run.exit_code or run.failed:
        finding = explain_failure(scene, run.exit_code or 0)
    else:
        finding = explain_success(replace(scene, tally=tally), run.kinds == ("tests",))
    return replace(
        run,
        obstacle=finding.text if finding.is_obstacle else None,
        cause=None if finding.is_obstacle else finding.text,
        missing_files=finding.files,
        missing_variables=finding.variables,
    )
