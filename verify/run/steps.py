"""Start the steps of a command in a filled copy, and gather what they showed."""

import glob
import os
import shutil
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from scanner.errors import BadInput
from verify.commands.grammar import Step, shell_step
from verify.commands.kinds import kinds_of_line
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.environment import for_step, inherited
from verify.run.copy.shims import GIT_WAS_USED
from verify.run.copy.venv import overlay_venv
from verify.run.keep_tree import keeping_the_tree
from verify.run.origins import foreign_code
from verify.run.plan import Plan
from verify.run.process import run_to_end
from verify.run.results.outcomes import TestCounts
from verify.run.results.printed import plain, printed_counts
from verify.run.results.reports import read_reports, reports_in_project
from verify.run.sandbox.view import Sandbox
from verify.run.trial import BuildResult, Recipe, Trial

NOT_FOUND = 127
# However little is kept, the cause is looked for in this much.
_LEAST_READ = 256 * 1024


class TimedOut(BadInput):
    def __init__(self, limit: float, output: str) -> None:
        super().__init__(
            f"timeout after {limit:g} s: name fewer tests, or raise limits.run_seconds"
        )
        self.output = output


class Steps:
    """Runs things in one copy, all within one time limit."""

    def __init__(
        self, plan: Plan, copy: CleanCopy, sandbox: Sandbox | None, build_sandbox: Sandbox | None
    ) -> None:
        self._plan = plan
        self._copy = copy
        self._sandbox = sandbox
        self._build_sandbox = build_sandbox
        self._started = time.monotonic()

    def run(self, recipe: Recipe, ignored: Collection[str]) -> Trial:
        """Build if ``recipe`` says so, noting which ``ignored`` files that makes. Then check."""
        plan, copy = self._plan, self._copy
        build = BuildResult()
        if recipe.builds:
            names = {*plan.listing.files, *(file.name for file in plan.request.overlay)}
            with keeping_the_tree(copy, sorted(names)):
                build = self._build(recipe, ignored)
        old_reports = _times(reports_in_project(copy.root, plan.listing.files))
        placeholders = dict(recipe.placeholders)
        exit_codes, output = {}, ""
        for step in plan.steps:
            code, printed = self._start(step, plan.venvs[step], placeholders, is_counted=True)
            exit_codes[step] = code
            output += printed
            # With broken source, we want to know of each step whether it notices.
            if code and not recipe.broken:
                break
        new_reports = _times(reports_in_project(copy.root, plan.listing.files)) - old_reports
        counts = read_reports(sorted({*copy.reports.iterdir(), *(p for p, _ in new_reports)}))
        was_cut_short = _was_cut_short(copy.reports, counts)
        kinds = kinds_of_line(plan.request.command)
        if counts is None and not was_cut_short and ("tests" in kinds or not kinds):
            counts = printed_counts(output)
        return Trial(
            recipe,
            exit_codes,
            output,
            round(time.monotonic() - self._started, 3),
            counts and counts.without(f"{copy.root}/"),
            was_cut_short,
            foreign_code(copy, self._sandbox is not None) if counts else None,
            build,
            (copy.reports / GIT_WAS_USED).exists(),
        )

    def _build(self, recipe: Recipe, ignored: Collection[str]) -> BuildResult:
        paths = [self._copy.root / name for name in ignored]
        before = _times(paths)
        failed, output = None, ""
        for build in recipe.builds:
            step = shell_step("sh", build.command, build.cwd)
            venv = self._plan.venvs[self._plan.steps[-1]]
            config = self._plan.config
            more = inherited(config.environ, config.settings, build.installs)
            code, printed = self._start(step, venv, more, is_counted=False)
            # The check may pass all the same, as when only another package fails to build.
            if code and not failed:
                failed, output = build, printed
        made = (str(path.relative_to(self._copy.root)) for path, _ in _times(paths) - before)
        return BuildResult(frozenset(made), failed, output)

    def _start(
        self, step: Step, venv: Path | None, more: Mapping[str, str], is_counted: bool
    ) -> tuple[int, str]:
        plan, copy = self._plan, self._copy
        cwd = copy.root / step.cwd
        if not (cwd.is_dir() and cwd.resolve().is_relative_to(copy.root)):
            return NOT_FOUND, f"cd: {step.cwd}: No such folder\n"
        variables = {**plan.variables, **more, **dict(step.variables)}
        env = for_step(variables, copy, venv and overlay_venv(venv, copy), cwd, step.installs)
        if plan.request.coverage:
            env["MESH_COVERAGE"] = "1"
        if not is_counted:
            del env["MESH_REPORTS"], env["MESH_PLACES"]
        program = step.argv[0]
        if not shutil.which(cwd / program if "/" in program else program, path=env["PATH"]):
            return NOT_FOUND, f"sh: {program}: command not found\n"
        argv = _expanded(step, cwd) + _added_flags(step, copy)
        sandbox = self._sandbox if is_counted else self._build_sandbox
        return self._finish(sandbox.around(argv, cwd) if sandbox else argv, cwd, env)

    def _finish(self, argv: list[str], cwd: Path, env: Mapping[str, str]) -> tuple[int, str]:
        limits = self._plan.config.limits
        deadline = self._started + limits.run_seconds
        keep = max(limits.output_bytes, _LEAST_READ)
        ended = run_to_end(argv, cwd, env, self._copy.scratch, deadline, keep)
        output = plain(ended.output).replace(f"{self._copy.root}/", "")
        if ended.code is None:
            raise TimedOut(limits.run_seconds, output)
        return ended.code, output


def _was_cut_short(reports: Path, counts: TestCounts | None) -> bool:
    """One runner's report doesn't speak for another that began and wrote none."""
    started = {path.stem for path in reports.glob("*.started")}
    reported = {
        path.stem for path in reports.iterdir() if path.is_file() and path.suffix != ".started"
    }
    return bool(started - reported if counts else started)


def _expanded(step: Step, cwd: Path) -> list[str]:
    argv = []
    for word in step.words:
        matches = sorted(glob.glob(word.text, root_dir=cwd)) if word.globs else []
        argv += [f"./{name}" if name.startswith("-") else name for name in matches] or [word.text]
    return argv


def _added_flags(step: Step, copy: CleanCopy) -> list[str]:
    """What the shim would add, for a runner that is started by its path, as `./gradlew` is."""
    if step.call is None:
        return []
    runner = step.call.runners[-1]
    names = {runner.program, *(alias.rpartition("/")[2] for alias in runner.aliases.split())}
    if not any("/" in word and word.rpartition("/")[2] in names for word in step.argv):
        return []
    report = copy.reports / os.urandom(6).hex()
    return [flag.format(report=report) for flag in runner.added_flags.split()]


def _times(paths: Iterable[Path]) -> set[tuple[Path, int]]:
    times = set()
    for path in paths:
        with suppress(OSError):
            times.add((path, path.lstat().st_ctime_ns))
    return times
