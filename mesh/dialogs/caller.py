"""Who is running a command: the person or an agent, and in which dialog."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import psutil

from mesh.dialogs.membership import join
from mesh.runtime import processes
from mesh.runtime.sessions import Session, live_sessions
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place, locate
from scanner.dialogs.directory import Dialog
from scanner.errors import NotPermitted

_SESSION_VARIABLES = ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID")


@dataclass(frozen=True, slots=True)
class Caller:
    is_person: bool
    place: Place
    label: str | None = None
    session: Session | None = None

    def known_dialog(self, workspace: Workspace) -> Dialog | None:
        """Return the caller's dialog if it has joined. Asking registers nothing."""
        directory = workspace.state.directory
        own = directory.get(self.session.dialog) if self.session else None
        return own or directory.at(self.place.checkout, self.label)

    def dialog(self, workspace: Workspace) -> Dialog:
        own = workspace.state.directory.get(self.session.dialog) if self.session else None
        return own or join(workspace, self.place, self.label)

    def require_person(self, action: str) -> None:
        if not self.is_person:
            raise NotPermitted(
                f"only the person may {action}. Ask them to run this in a terminal of their own."
            )


def identify(workspace: Workspace, environ: Mapping[str, str] = os.environ) -> Caller:
    """An agent can unset its variables, so look for a client among the ancestors too."""
    ancestors = [parent.pid for parent in psutil.Process().parents()]
    sessions = {session.pid: session for session in live_sessions(workspace.home)}
    named = [int(environ["CLAUDE_PID"])] if environ.get("CLAUDE_PID", "").isdecimal() else []
    session = next((sessions[pid] for pid in named + ancestors if pid in sessions), None)
    if session is None and (session_id := environ.get("CLAUDE_CODE_SESSION_ID")):
        session = next((other for other in sessions.values() if other.id == session_id), None)
    is_person = not (
        session
        or any(name in environ for name in _SESSION_VARIABLES)
        # A test that the verifier runs is an agent's code.
        or any(process.pid in ancestors for process in processes.running(workspace.home))
    )
    return Caller(is_person, _place(workspace), environ.get("MESH_DIALOG") or None, session)


def _place(workspace: Workspace) -> Place:
    place = locate(Path.cwd())
    outer = None if place.is_git else workspace.state.directory.enclosing(place.checkout)
    if outer and place.checkout.startswith(outer.checkout) and Path(outer.checkout) != Path.home():
        return Place(outer.checkout, outer.project, is_git=False)
    return place
