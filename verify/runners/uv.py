"""uv. It runs offline, so ``--with`` and ``uvx`` use only what its cache already holds."""

from collections.abc import Sequence

from verify.runners.arguments import value_of
from verify.runners.runner import Inner, Runner, after_run, always, launches
from verify.runners.tasks import by_subcommand


def _runs(uv: Runner, arguments: Sequence[str]) -> Inner:
    command = uv.after_flags(arguments)
    own = arguments[: len(arguments) - len(command)]
    return Inner(command=command, folder=value_of(own, "--directory", "--project") or ".")


RUNNERS = (
    Runner(
        "uv run",
        checks=by_subcommand,
        starts_command=after_run,
        takes_value="--extra --no-extra --group --no-group --only-group --package --directory "
        "--project -p --python --with",
        unwrap=_runs,
        environment={"UV_NO_SYNC": "1", "UV_OFFLINE": "1"},
        inherits="UV_CACHE_DIR UV_PYTHON_INSTALL_DIR UV_TOOL_DIR",
        home_folders=".local/share/uv/python .local/share/uv/tools",
        absent=r"Failed to spawn: \S+|[Nn]etwork (?:connectivity is|was) disabled"
        r"|No interpreter found for .*",
    ),
    Runner("uvx", starts_command=always, takes_value="-p --python --with", unwrap=launches),
)
