"""Hatch. It makes its environments anew beside the copy, as tox does."""

from collections.abc import Sequence

from verify.runners import pytest
from verify.runners.runner import Inner, Runner, after_run
from verify.runners.tasks import by_tasks


def _runs(hatch: Runner, arguments: Sequence[str]) -> Inner:
    words = hatch.after_flags(arguments)
    if not words:
        return Inner()
    # In `types:check` the environment's name may be the part that tells what is checked.
    command = [words[0].rpartition(":")[2], *words[1:]]
    return Inner(command=command, tasks=words[:1])


RUNNERS = (
    Runner(
        "hatch test",
        checks=by_tasks,
        starts_command=after_run,
        takes_value=f"{pytest.TAKES_VALUE} -py --python -i --include --retries",
        environment={"HATCH_DATA_DIR": "{scratch}/hatch"},
        installs=True,
        manifest="pyproject.toml hatch.toml",
        settings="hatch.toml",
    ),
    Runner("hatch run", unwrap=_runs, installs=True),
    Runner("hatch fmt", needs="--check", installs=True),
)
