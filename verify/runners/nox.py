"""nox."""

import re
from collections.abc import Sequence

from verify.runners import pytest, python
from verify.runners.runner import Inner, Runner


def _runs_sessions(nox: Runner, arguments: Sequence[str]) -> Inner:
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    pytest.RUNNERS[0].operands(arguments[len(own) :])
    sessions = [re.sub(r"\(.*\)$", "", session) for session in nox.operands(own)]
    # With no session named it runs the project's default ones.
    return Inner(tasks=sessions or ["tests"])


RUNNERS = (
    Runner(
        "nox",
        "-s -e --session --sessions -p= --python= -r -R --reuse-existing-virtualenvs -x "
        "--stop-on-first-error -f= --noxfile= -db= --default-venv-backend= --no-venv -v "
        "--non-interactive --error-on-missing-interpreters",
        variables=python.VARIABLES,
        unwrap=_runs_sessions,
        manifest="noxfile.py",
        installs=True,
        absent=r"Python interpreter \S+ not found",
        wrong_command=r"Sessions not found: .*",
        settings="noxfile.py",
    ),
)
