"""PDM."""

from verify.runners.runner import Runner, after_run, launches_or_runs_task
from verify.runners.tasks import by_tasks

RUNNERS = (
    Runner(
        "pdm run",
        checks=by_tasks,
        starts_command=after_run,
        unwrap=launches_or_runs_task,
        environment={"PDM_CHECK_UPDATE": "false"},
        manifest="pyproject.toml",
        dependencies="__pypackages__",
        absent=r"Command '\S+' is not found in your PATH",
    ),
    Runner("pdm", unwrap=launches_or_runs_task),
)
