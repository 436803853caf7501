"""What a command has just told an agent isn't told to it again in a briefing."""

from collections.abc import Mapping

from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from scanner.journal.records import Shown


def mark_heard(workspace: Workspace, caller: Caller, versions: Mapping[str, str]) -> None:
    """``versions`` are those of notices, by their keys."""
    if caller.session and versions:
        session = caller.session
        workspace.record(Shown(session=session.id, dialog=session.dialog, items=dict(versions)))
