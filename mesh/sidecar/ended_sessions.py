"""Free the contracts of a session that died in the middle of a turn."""

from mesh.runtime.sessions import Session, live_sessions
from mesh.workspace import Workspace
from scanner.contracts.model import Status
from scanner.journal.records import ContractFreed


def free_contracts_of(workspace: Workspace, dead: Session) -> None:
    """A worker of ours is started again instead."""
    with workspace.lock():
        state = workspace.state
        dialog = state.directory.get(dead.dialog)
        is_attended = any(one.dialog == dead.dialog for one in live_sessions(workspace.home))
        if not dead.busy or dialog is None or is_attended or state.workers.of(dialog):
            return
        reason = f"the session in {dialog.name} ended in the middle of its work"
        workspace.record(
            *(
                ContractFreed(contract.key, reason)
                for contract in state.contracts_under_way()
                if contract.holder == dialog and contract.status is not Status.DELIVERED
                if not contract.disputed
            )
        )
    workspace.announce()
