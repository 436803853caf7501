"""Nx."""

from collections.abc import Sequence

from verify.runners.arguments import value_of
from verify.runners.runner import Inner, Runner
from verify.runners.tasks import by_tasks


def _runs_targets(nx: Runner, arguments: Sequence[str]) -> Inner:
    operands = nx.operands(arguments)
    if operands[:1] in (["run-many"], ["affected"]):
        targets = value_of(arguments, "-t", "--target", "--targets") or ""
        return Inner(tasks=[*filter(None, targets.split(",")), *operands[1:]])
    if operands[:1] == ["run"]:
        return Inner(tasks=[task.partition(":")[2] for task in operands[1:]])
    return Inner(tasks=operands[:1])


RUNNERS = (
    Runner(
        "nx",
        checks=by_tasks,
        takes_value="-t --target --targets -p --projects --exclude --base --head --output-style",
        unwrap=_runs_targets,
        environment={
            "NX_DAEMON": "false",
            "NX_SKIP_NX_CACHE": "true",
            "NX_NO_CLOUD": "true",
            "NX_TUI": "false",
        },
        wrong_command=r"Cannot find (?:project|configuration for task) .*",
        nothing_built=r"No tasks were run",
        settings="nx.json project.json",
    ),
)
