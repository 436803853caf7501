"""Who is running a command: the person or an agent, and in which dialog."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import psutil

from mesh.agents import AGENTS
from mesh.dialogs.membership import join
from mesh.runtime import processes
from mesh.runtime.sessions import Session, live_sessions
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place, locate
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import Viewer
from scanner.errors import NotPermitted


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

    def nearest_dialog(self, workspace: Workspace) -> Dialog | None:
        """Return the caller's dialog or, if that hasn't joined, its project's."""
        return self.known_dialog(workspace) or workspace.state.directory.at(self.place.project)

    def viewer(self, workspace: Workspace) -> Viewer:
        dialog = self.nearest_dialog(workspace)
        return Viewer(dialog.group if dialog else None, self.is_person)

    def dialog(self, workspace: Workspace) -> Dialog:
        own = workspace.state.directory.get(self.session.dialog) if self.session else None
        return own or join(workspace, self.place, self.label)

    @property
    def is_sandboxed(self) -> bool:
        return bool(self.session and self.session.is_sandboxed)

    def require_own_file(self, path: Path) -> None:
        """Refuse a sandboxed caller a file that is hidden or outside its checkout.

        We run outside an agent's sandbox, and must not open for it what it may not open.
        """
        checkout, real = Path(self.place.checkout), Path(os.path.realpath(path))
        inner = real.relative_to(checkout).parts if real.is_relative_to(checkout) else ("..",)
        if self.is_sandboxed and any(part.startswith(".") for part in inner):
            raise NotPermitted(
                f"{path} is hidden, or outside this checkout, and you are in a sandbox. "
                "Name a file inside it."
            )

    def require_person(self, action: str) -> None:
        if not self.is_person:
            raise NotPermitted(
                f"only the person may {action}. Ask them to run this in a terminal of their own."
            )


def identify(workspace: Workspace, environ: Mapping[str, str] = os.environ) -> Caller:
    """Work out who is calling. An agent can unset its variables, so the ancestors count too."""
    ancestors = [parent.pid for parent in psutil.Process().parents()]
    sessions = live_sessions(workspace.home)
    session = _session(sessions, ancestors, environ)
    has_variables = any(
        name in environ for agent in AGENTS.values() for name in agent.session_variables
    )
    # A test that the verifier runs is an agent's code.
    is_under_us = any(one.pid in ancestors for one in sessions) or any(
        one.pid in ancestors for one in processes.running(workspace.home)
    )
    is_person = not (session or has_variables or is_under_us)
    return Caller(is_person, _place(workspace), environ.get("MESH_DIALOG") or None, session)


def _values(environ: Mapping[str, str], variables: list[str | None]) -> set[str]:
    return {environ[name] for name in variables if name and name in environ}


def _session(
    sessions: list[Session], ancestors: list[int], environ: Mapping[str, str]
) -> Session | None:
    """Go by the nearest ancestor, since variables may be inherited from an outer session."""
    ids = _values(environ, [agent.session_id_variable for agent in AGENTS.values()])
    named = _values(environ, [agent.pid_variable for agent in AGENTS.values()])
    for pid in ancestors:
        own = [session for session in sessions if session.pid == pid]
        # In a shared process, only the id tells sessions apart.
        if own:
            return next((one for one in own if not one.suffix or one.id in ids), None)
    by_pid = [session for session in sessions if session.client in named]
    return next(iter(by_pid or [session for session in sessions if session.id in ids]), None)


def _place(workspace: Workspace) -> Place:
    place = locate(Path.cwd())
    outer = None if place.is_git else workspace.state.directory.enclosing(place.checkout)
    if outer and place.checkout.startswith(outer.checkout) and Path(outer.checkout) != Path.home():
        return Place(outer.checkout, outer.project, is_git=False)
    return place
