"""Turborepo."""

from collections.abc import Sequence

from verify.runners.runner import Inner, Runner
from verify.runners.tasks import by_tasks


def _runs_tasks(turbo: Runner, arguments: Sequence[str]) -> Inner:
    tasks = turbo.operands(arguments)
    return Inner(tasks=tasks[1:] if tasks[:1] == ["run"] else tasks)


RUNNERS = (
    Runner(
        "turbo",
        checks=by_tasks,
        takes_value="-F --filter --concurrency --output-logs --log-order --log-prefix --ui",
        unwrap=_runs_tasks,
        environment={
            # Its strict mode would drop the probes' variables, and its cache would replay a log.
            "TURBO_ENV_MODE": "loose",
            "TURBO_FORCE": "true",
            "TURBO_DAEMON": "false",
            "TURBO_UI": "false",
            "TURBO_TELEMETRY_DISABLED": "1",
            "TURBO_NO_UPDATE_NOTIFIER": "1",
        },
        wrong_command=r"Could not find task `\S+` in project",
        nothing_built=r"No tasks were executed as part of this run",
        settings="turbo.json",
    ),
)
