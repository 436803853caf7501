"""The remote that the person has set, and this host's name on it."""

import os
import re
from dataclasses import dataclass

from mesh.workspace import Workspace
from scanner.journal import records


@dataclass(frozen=True, slots=True)
class Remote:
    url: str
    host: str


def current_remote(workspace: Workspace) -> Remote | None:
    latest = workspace.state.remote
    return Remote(latest.url, latest.name) if latest and latest.url else None


def set_remote(workspace: Workspace, url: str | None) -> None:
    """Journal the remote, with this host's name.

    The name outlasts a change of remote. Its suffix tells two ``localhost`` machines apart.
    """
    with workspace.lock():
        earlier = workspace.state.remote
        machine = re.sub(r"[^a-z0-9]+", "-", os.uname().nodename.partition(".")[0].lower())
        fresh = f"{machine[:24].strip('-') or 'host'}-{os.urandom(2).hex()}"
        name = earlier.name if earlier else fresh
        workspace.record(records.RemoteSet(url, name))
    workspace.announce()
