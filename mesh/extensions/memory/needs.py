"""The candidates that wait for the person, in ``mesh status`` and on the board."""

import os
from collections.abc import Iterator

from mesh.dialogs.caller import Caller
from mesh.extensions.memory import proposals
from mesh.extensions.memory.approval import summary
from mesh.extensions.memory.candidates import pending_for
from mesh.reports.needs import Need
from mesh.workspace import Workspace
from scanner.dialogs.viewer import Viewer

KIND = "approval"


def find(workspace: Workspace, viewer: Viewer) -> Iterator[Need]:
    for candidate in pending_for(workspace, viewer):
        project = os.path.basename(candidate.project)
        yield Need(KIND, candidate.id, f"{project}: {summary(candidate)}")


def approve(workspace: Workspace, caller: Caller, need_id: str) -> None:
    proposals.approve(workspace, caller, [need_id])


def reject(workspace: Workspace, caller: Caller, need_id: str) -> None:
    proposals.reject(workspace, caller, [need_id])
