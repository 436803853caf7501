"""make."""

import re
from collections.abc import Sequence

from verify.runners.arguments import Refused
from verify.runners.runner import Build, Inner, Project, Runner


def _runs_targets(make: Runner, arguments: Sequence[str]) -> Inner:
    targets = make.operands(arguments)
    for target in targets:
        if "=" in target:
            raise Refused(f"{target} could change what make runs")
    named = [target for target in targets if target != "all" and not target.isdigit()]
    return Inner(tasks=named or ["build"])


def _find_build(project: Project) -> Build | None:
    """Only a target that is named as a build: the first one in a Makefile may do anything."""
    if "Makefile" not in project.files or not (project.root / "Makefile").is_file():
        return None
    text = (project.root / "Makefile").read_text(encoding="utf-8", errors="replace")
    for target in ("build", "all"):
        if re.search(rf"(?m)^{target} *:(?!=)", text):
            return Build(f"make {target}", is_a_guess=True)
    return None


RUNNERS = (
    Runner(
        "make",
        "-s --silent -k --keep-going -B -j? --jobs? -C= -f= --no-print-directory",
        unwrap=_runs_targets,
        manifest="Makefile makefile GNUmakefile",
        build=_find_build,
        wrong_command=r"No rule to make target [`'][\w:-]+'\.  Stop",
        nothing_built=r"\Amake: (?:Nothing to be done for .*|.* is up to date\.)\Z",
        settings="Makefile makefile GNUmakefile *.mk",
    ),
)
