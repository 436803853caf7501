"""make."""

import re
from collections.abc import Sequence
from pathlib import Path

from verify.runners.arguments import Refused
from verify.runners.runner import Build, Inner, Project, Runner
from verify.runners.tasks import Kinds, by_own_tasks, tasks_among


def _runs_targets(make: Runner, arguments: Sequence[str]) -> Inner:
    targets = make.operands(arguments)
    for target in targets:
        if "=" in target:
            raise Refused(f"{target} could change what make runs")
    named = [target for target in targets if target != "all" and not target.isdigit()]
    return Inner(tasks=named or ["build"])


def _checks(arguments: Sequence[str]) -> Kinds:
    targets = tasks_among(arguments)
    if targets == ["clean"]:
        return ()
    if all(target in ("all", "clean") or target.isdigit() for target in targets):
        return ("build",)
    return by_own_tasks(arguments)


def _task_command(folder: Path, target: str) -> str | None:
    makefile = folder / "Makefile"
    text = makefile.read_text(encoding="utf-8", errors="replace") if makefile.is_file() else ""
    return f"make {target}" if re.search(rf"(?m)^{target} *:(?!=)", text) else None


def _find_build(project: Project) -> Build | None:
    """Find a target that is named as a build. The first one in a Makefile may do anything."""
    command = _task_command(project.root, "build") or _task_command(project.root, "all")
    if command and "Makefile" in project.files:
        return Build(command, is_a_guess=True)
    return None


RUNNERS = (
    Runner(
        "make",
        aliases="gmake",
        checks=_checks,
        takes_value="-C -f",
        unwrap=_runs_targets,
        task_command=_task_command,
        manifest="Makefile makefile GNUmakefile",
        build=_find_build,
        wrong_command=r"No rule to make target [`'][\w:-]+'\.  Stop",
        nothing_built=r"\Amake: (?:Nothing to be done for .*|.* is up to date\.)\Z",
        settings="Makefile makefile GNUmakefile *.mk",
    ),
)
