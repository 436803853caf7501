"""The remote that the person has set, and this host's name on it."""

import os
import re
from dataclasses import dataclass

from mesh.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Remote:
    url: str
    host: str


def current_remote(workspace: Workspace) -> Remote | None:
    latest = workspace.state.records("remote")[-1:]
    return Remote(latest[0]["url"], latest[0]["name"]) if latest and latest[0]["url"] else None


def set_remote(workspace: Workspace, url: str | None) -> None:
    """The name outlasts a change of remote. Its suffix tells two ``localhost`` machines apart."""
    with workspace.lock():
        earlier = workspace.state.records("remote")
        machine = re.sub(r"[^a-z0-9]+", "-", os.uname().nodename.partition(".")[0].lower())
        fresh = f"{machine[:24].strip('-') or 'host'}-{os.urandom(2).hex()}"
        name = earlier[-1]["name"] if earlier else fresh
        workspace.record({"kind": "remote", "url": url, "name": name})
    workspace.announce()
