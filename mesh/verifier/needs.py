"""What keeps the verifier from its work, for the person to put right."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta

from mesh.workspace import Workspace
from scanner.journal.records import JobFailed
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.view import NoSandbox

_SHOWN_FOR = timedelta(days=7)


def failed_jobs(workspace: Workspace, now: datetime) -> Iterator[JobFailed]:
    for failure in workspace.state.evidence.failed_jobs.values():
        if now - failure.at < _SHOWN_FOR:
            yield failure


def missing_sandbox(workspace: Workspace, projects: list[str]) -> str | None:
    """Say what to do, if one of ``projects`` waits for a sandbox that this machine lacks."""
    if all(workspace.settings_of(project).verify.sandbox == "off" for project in projects):
        return None
    try:
        find_sandbox(os.environ)
    except NoSandbox as error:
        return (
            f"Nothing runs unasked, since {error}. {error.fix}. Or, to let checks run with your "
            f'own permissions, put sandbox = "off" under [verify] in {workspace.home.config}.'
        )
    return None
