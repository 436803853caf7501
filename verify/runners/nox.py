"""nox."""

import re
from collections.abc import Sequence

from verify.runners.runner import Inner, Runner
from verify.runners.tasks import by_sessions


def _runs_sessions(nox: Runner, arguments: Sequence[str]) -> Inner:
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    sessions = [re.sub(r"\(.*\)$", "", session) for session in nox.operands(own)]
    # With no session named it runs the project's default ones.
    return Inner(tasks=sessions or ["tests"])


RUNNERS = (
    Runner(
        "nox",
        checks=by_sessions,
        takes_value="-p --python -f --noxfile -db --default-venv-backend",
        unwrap=_runs_sessions,
        manifest="noxfile.py",
        installs=True,
        absent=r"Python interpreter \S+ not found",
        wrong_command=r"Sessions not found: .*",
        settings="noxfile.py",
    ),
)
