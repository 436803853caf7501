"""Poetry."""

from verify.runners.runner import Runner, launches

RUNNERS = (
    Runner(
        "poetry run",
        manifest="pyproject.toml",
        unwrap=launches,
        environment={"POETRY_VIRTUALENVS_CREATE": "false"},
        absent=r"Command not found: \S+",
    ),
)
