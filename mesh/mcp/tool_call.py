"""What every tool call shares: who is calling, and results that stay data."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime
from typing import Any

from anyio import from_thread
from mcp.server.mcpserver.exceptions import ToolError

from mesh.agents import AGENTS
from mesh.dialogs.caller import Caller, identify
from mesh.reconcile import reconcile
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.upgrades import require_current
from mesh.workspace import Workspace, now
from scanner.dialogs.checkouts import Place
from scanner.errors import MeshError
from scanner.text.quote import inert, printable
from verify.run.watchers import watched_by

Json = dict[str, Any]

# A server's copy of these is another session's, or stale after /clear.
_MISLEADING = {name for agent in AGENTS.values() for name in agent.session_variables}
_SESSION_IDS = [agent.session_id_variable for agent in AGENTS.values() if agent.session_id_variable]
CALLING_SESSION: ContextVar[str] = ContextVar("session", default="")
"""The id that the client sent with this call, if it sends one."""
_PATHS = ("file", "checkout")
_LONGEST_TEXT = 2000


@contextlib.contextmanager
def call() -> Iterator[tuple[Workspace, Caller]]:
    """Give a tool its workspace and caller, and turn errors into the SDK's.

    Each call runs on a thread of the SDK's choosing, so each has a workspace of its own.
    """
    home = Home.locate()
    try:
        require_current("Use the `mesh` command until the user reconnects this server with /mcp.")
        workspace = Workspace(home)
        cancellable = watched_by(lambda _: from_thread.check_cancelled())
        with contextlib.closing(workspace.catalog), cancellable:
            workspace.scan()
            reconcile(workspace, now())
            yield workspace, _agent(workspace)
    except (MeshError, OSError) as error:
        raise ToolError(printable(str(error))) from None
    except Exception:
        log_failure(home, "mcp")
        raise ToolError(f"our own failure. The trace is in {home.logs / 'mcp.log'}.") from None


def result(**values: object) -> Json:
    return dict(as_data(values))


def as_data(value: Any, key: str = "") -> Any:
    """Return ``value`` for JSON, its texts masked and unable to close a frame."""
    if isinstance(value, dict):
        return {name: as_data(item, name) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(item, key) for item in value]
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, str):
        return printable(value) if key in _PATHS else inert(value, _LONGEST_TEXT)
    return value


def _agent(workspace: Workspace) -> Caller:
    """Return the calling agent.

    The session is that of the client among our ancestors. A caller is never the person.
    """
    environ = {name: value for name, value in os.environ.items() if name not in _MISLEADING}
    if session := CALLING_SESSION.get():
        environ |= dict.fromkeys(_SESSION_IDS, session)
    caller = replace(identify(workspace, environ), is_person=False)
    dialog = caller.known_dialog(workspace)
    # The session may have entered a worktree since we were started.
    return replace(caller, place=Place(dialog.checkout, dialog.project)) if dialog else caller
