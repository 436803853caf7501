"""Call the supervisor, which lands work and runs workers where the person has granted that."""

import os
from pathlib import Path

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.workspace.view import Workspace

ROLE = "supervisor"


def call_supervisor(workspace: Workspace) -> None:
    """Have it look again at every project, since something has changed."""
    if any(grant.land or grant.workers for grant in workspace.state.evidence.grants.values()):
        call_file(workspace.home).touch()
        revive_supervisor(workspace)


def revive_supervisor(workspace: Workspace) -> None:
    """Start it if it is wanted. From inside an agent's sandbox, that is left to a sidecar."""
    home = workspace.home
    is_wanted = call_file(home).exists() or duty_file(home).exists()
    if not is_wanted or workspace.state.paused or processes.running(home, ROLE):
        return
    if not processes.is_walled_off(home):
        # A worker that the person asks for needs their client's key, as a session of theirs would.
        has_workers = any(grant.workers for grant in workspace.state.evidence.grants.values())
        keep = tuple(os.environ) if has_workers else ()
        processes.spawn(home, "mesh.supervisor", os.getcwd(), keep=keep)


def call_file(home: Home) -> Path:
    return home.run / "supervisor.call"


def duty_file(home: Home) -> Path:
    """Return the file that is there while it has work, and so after it was killed."""
    return home.run / "supervisor.duty"
