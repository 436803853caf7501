"""PDM."""

from verify.runners.runner import Runner, launches_or_runs_task

RUNNERS = (
    Runner(
        "pdm run",
        unwrap=launches_or_runs_task,
        environment={"PDM_CHECK_UPDATE": "false"},
        manifest="pyproject.toml",
        dependencies="__pypackages__",
        absent=r"Command '\S+' is not found in your PATH",
    ),
    Runner("pdm", unwrap=launches_or_runs_task),
)
