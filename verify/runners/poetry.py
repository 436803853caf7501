"""Poetry."""

from verify.runners.runner import Runner, after_run, launches
from verify.runners.tasks import by_subcommand

RUNNERS = (
    Runner(
        "poetry run",
        checks=by_subcommand,
        starts_command=after_run,
        manifest="pyproject.toml",
        unwrap=launches,
        environment={"POETRY_VIRTUALENVS_CREATE": "false"},
        absent=r"Command not found: \S+",
    ),
)
