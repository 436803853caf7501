"""Find the commands that make a project's build output."""

from collections.abc import Sequence

from verify.commands.kinds import kinds_of_line
from verify.run.plan import Plan
from verify.runners import RUNNERS
from verify.runners.runner import Build, Project


def find_builds(plan: Plan, ignored: Sequence[str]) -> tuple[Build, ...]:
    """Return ``verify.prepare``, else the project's own build steps."""
    if prepare := plan.config.settings.prepare:
        return (Build(prepare),)
    if not plan.admitted.may_experiment:
        return ()
    last = plan.steps[-1]
    project = Project(plan.checkout, plan.listing.files, ignored, last.cwd, last.inner_words)
    is_a_build = kinds_of_line(plan.request.command) == ("build",)
    builds: list[Build] = []
    for runner in RUNNERS:
        if runner.build is None or (is_a_build and not runner.needs_build):
            continue
        if build := runner.build(project):
            builds.append(build)
    known = [build for build in builds if not build.is_a_guess]
    return tuple(known if known or plan.admitted.sandbox is None else builds)
