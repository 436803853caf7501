"""tox."""

from verify.runners.runner import Runner
from verify.runners.tasks import by_sessions

# The table's name depends on which file configures tox.
_PASS_THE_PROBES = ";".join(
    f"{table}.pass_env+={name}"
    for table in ("testenv", "env_run_base", "tool.tox.env_run_base")
    for name in ("MESH_*", "PYTEST_PLUGINS", "PYTHONPATH")
)

RUNNERS = (
    Runner(
        "tox",
        checks=by_sessions,
        takes_value="-e -f -m -c --colored -k --tb",
        subcommands="exec e devenv d list l config c quickstart q depends de schema",
        environment={"TOX_OVERRIDE": _PASS_THE_PROBES},
        manifest="tox.ini tox.toml pyproject.toml setup.cfg",
        installs=True,
        absent=r"could not find python interpreter|InterpreterNotFound",
        wrong_command=r"provided environments not found",
        settings="tox.ini tox.toml",
    ),
)
