"""PDM."""

from verify.runners import python
from verify.runners.runner import Runner, launches_or_runs_task

RUNNERS = (
    Runner(
        "pdm run",
        "-q --quiet -v",
        variables=python.VARIABLES,
        unwrap=launches_or_runs_task,
        environment={"PDM_CHECK_UPDATE": "false"},
        manifest="pyproject.toml",
        dependencies="__pypackages__",
        absent=r"Command '\S+' is not found in your PATH",
    ),
    Runner("pdm", variables=python.VARIABLES, unwrap=launches_or_runs_task),
)
