"""Find the commands that make a project's build output."""

from collections.abc import Sequence

from scanner.shell import split
from verify.commands.kinds import kinds_of_line
from verify.plan import Plan
from verify.runners import RUNNERS
from verify.runners.runner import Build, Project


def find_builds(plan: Plan, ignored: Sequence[str]) -> tuple[Build, ...]:
    """Return ``verify.prepare``, else the project's own build steps."""
    if prepare := plan.config.settings.prepare:
        return (Build(prepare),)
    last = plan.steps[-1]
    argv = last.argv if last.call else [w for part in split(last.argv[-1]) for w in part.argv]
    project = Project(plan.checkout, plan.listing.files, ignored, last.cwd, argv)
    is_a_build = kinds_of_line(plan.request.command) == ("build",)
    builds: list[Build] = []
    for runner in RUNNERS:
        if runner.build is None or (is_a_build and not runner.needs_build):
            continue
        # A Makefile's build usually only starts one of the others.
        if runner.name == "make" and builds:
            continue
        if build := runner.build(project):
            builds.append(build)
    return tuple(builds)
