"""Show what sealed tests printed, to those who may see it."""

from mesh.briefing.proof_words import sealed_lines
from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from scanner.contracts.model import Contract

_LINES = 60


def sealed_for(workspace: Workspace, caller: Caller, contract: Contract) -> list[str]:
    """Only the person may, and a giver's session that doesn't do the work itself."""
    dialog = caller.known_dialog(workspace) if caller.session else None
    is_giver = dialog is not None and dialog == contract.asker and dialog not in contract.owed_by
    return sealed_lines(workspace, contract, _LINES) if caller.is_person or is_giver else []
