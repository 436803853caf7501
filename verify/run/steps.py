"""Start the steps of a command in a filled copy, and gather what they showed."""

import glob
import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from verify.commands.grammar import Step, shell_step
from verify.commands.kinds import kinds_of, kinds_of_line
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.environment import for_compiler, for_installers, for_step
from verify.run.copy.shims import GIT_WAS_USED, pass_over_linters, write_orders
from verify.run.copy.venv import overlay_venv
from verify.run.launch import Launcher
from verify.run.origins import foreign_code
from verify.run.plan import Plan
from verify.run.results.outcomes import TestCounts
from verify.run.results.printed import printed_counts
from verify.run.results.reports import read_reports, reports_in_project
from verify.run.trial import BuildResult, Recipe, Trial

NOT_FOUND = 127


class Steps:
    """Runs things in one copy, all within one time limit."""

    def __init__(self, plan: Plan, copy: CleanCopy, outside: set[Path], recipe: Recipe) -> None:
        self._plan = plan
        self._copy = copy
        self._recipe = recipe
        self._is_confined = plan.admitted.is_confined or recipe.is_experiment
        venvs = plan.all_venvs
        self._overlays = {venv: overlay_venv(venv, copy) for venv in sorted(venvs)}
        self._launcher = Launcher(plan, copy, outside | venvs)

    def compile(self, commands: Iterable[tuple[str, list[str]]]) -> None:
        """Run a compiler's commands, each in its folder, with none of the project's programs."""
        env = for_compiler(self._plan.variables, self._copy)
        for folder, argv in commands:
            if cwd := self._folder(folder):
                self._launcher.run(argv, cwd, env, f"compiling with {argv[0]}", is_confined=True)

    def build(self, ignored: Collection[str]) -> BuildResult:
        """Run the recipe's builds, noting which of the files ``ignored`` they make."""
        plan = self._plan
        paths = [self._copy.root / name for name in ignored]
        before = _times(paths)
        failed, output = None, ""
        for build in self._recipe.builds:
            step = shell_step("sh", build.command, build.cwd)
            more = for_installers(plan.config.environ) if build.installs else {}
            code, printed = self._start(step, plan.venvs[plan.steps[-1]], more, is_check=False)
            # The check may pass all the same, as when only another package fails to build.
            if code and not failed:
                failed, output = build, printed
        made = (str(path.relative_to(self._copy.root)) for path, _ in _times(paths) - before)
        return BuildResult(frozenset(made), failed, output)

    def check(self, build: BuildResult) -> Trial:
        plan, copy, recipe = self._plan, self._copy, self._recipe
        old_reports = _times(reports_in_project(copy.root, plan.listing.files))
        placeholders = dict(recipe.placeholders)
        exit_codes, output = {}, ""
        steps = plan.steps
        if experiment := plan.request.experiment:
            write_orders(copy, experiment.tests)
            steps = tuple(step for step in steps if not _only_lints(step)) or steps
        for step in steps:
            code, printed = self._start(step, plan.venvs[step], placeholders, is_check=True)
            exit_codes[step] = code
            output += printed
            # With broken source, we want to know of each step whether it notices.
            if code and not (recipe.broken or experiment):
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
            self._launcher.seconds,
            counts and counts.without(f"{copy.root}/"),
            was_cut_short,
            foreign_code(copy, self._is_confined) if counts else None,
            build,
            (copy.reports / GIT_WAS_USED).exists(),
        )

    def _start(
        self, step: Step, venv: Path | None, more: Mapping[str, str], is_check: bool
    ) -> tuple[int, str]:
        plan, copy = self._plan, self._copy
        cwd = self._folder(step.cwd)
        if cwd is None:
            return NOT_FOUND, f"cd: {step.cwd}: No such folder\n"
        variables = {**plan.variables, **more, **dict(step.variables)}
        env = for_step(variables, copy, venv and self._overlays[venv], cwd, step.installs)
        if plan.request.experiment:
            pass_over_linters(copy, env["PATH"])
        if plan.request.coverage:
            env["MESH_COVERAGE"] = "1"
        if not is_check:
            del env["MESH_REPORTS"], env["MESH_PLACES"]
        program = step.argv[0]
        if not shutil.which(cwd / program if "/" in program else program, path=env["PATH"]):
            return NOT_FOUND, f"sh: {program}: command not found\n"
        argv = _expanded(step, cwd) + _added_flags(step, copy)
        if not is_check:
            return self._launcher.run(argv, cwd, env, "building", is_confined=True)
        return self._launcher.run(
            argv, cwd, env, self._recipe.label or plan.request.label, self._is_confined
        )

    def _folder(self, name: str) -> Path | None:
        folder = self._copy.root / name
        is_inside = Path(os.path.realpath(folder)).is_relative_to(self._copy.root)
        return folder if is_inside and folder.is_dir() else None


def _only_lints(step: Step) -> bool:
    kinds = kinds_of(step.argv)
    return bool(kinds) and set(kinds) <= {"lint", "types"}


def _was_cut_short(reports: Path, counts: TestCounts | None) -> bool:
    """Say whether a runner began and wrote no report.

    One runner's report doesn't speak for another that began and wrote none.
    """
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
    """Return the shim's flags for a runner that is started by its path, as `./gradlew` is."""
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
