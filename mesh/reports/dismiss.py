"""Silence one thing. The person does so for everyone, an agent for its own dialog."""

from datetime import datetime

from mesh.contracts.steps import find_contract
from mesh.dialogs.caller import Caller
from mesh.reports.overview import survey
from mesh.workspace import Workspace, now
from scanner.journal import records


def silence(workspace: Workspace, caller: Caller, subject: str, until: datetime | None) -> str:
    state = workspace.state
    known = {*state.evidence.checks, *(message.id for message in state.messages.values())}
    is_known = subject in known or state.deliveries.is_silenced(subject, None, now())
    viewer = caller.viewer(workspace)
    if not is_known and all(subject != need.id for need in survey(workspace, now(), viewer).needs):
        subject = find_contract(
            workspace, subject, viewer, "contract, message, claim or problem"
        ).id
    dialog = None if caller.is_person else caller.dialog(workspace).id
    workspace.record(records.Silenced(subject, dialog, until))
    workspace.announce()
    return subject
