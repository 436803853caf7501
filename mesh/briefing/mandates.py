"""Tell whose contracts the person wants carried out unasked, and which of them get a worker."""

from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog


def has_mandate(workspace: Workspace, contract: Contract, dialog: Dialog) -> bool:
    """Say whether the person wants ``dialog`` to carry out this contract without being asked."""
    state = workspace.state
    if contract.by_person:
        return True
    givers = state.evidence.mandates.get(dialog.project, ())
    # A note can name any giver, so whoever wrote it must be covered too.
    parties = (contract.asker, contract.opener or contract.asker)
    allowed = [state.directory.get(giver) for giver in givers]
    return all(
        party is not None
        and ("all" in givers or party in allowed or state.directory.at(party.project) in allowed)
        for party in parties
    )


def project_asked(workspace: Workspace, name: str, sender: Dialog | None) -> Dialog | None:
    """Return the main checkout of ``PROJECT@NAME`` on this host, though NAME may not exist yet."""
    owner, _, worktree = name.partition("@")
    main = workspace.state.directory.reachable(owner, sender) if worktree else None
    return main if main and main.is_main and not main.host else None


def gets_a_worker(workspace: Workspace, contract: Contract) -> bool:
    """Say whether we start one for it, when it is ready and nobody is there."""
    state = workspace.state
    main = project_asked(workspace, contract.receiver, contract.asker or contract.opener)
    if main is None or not state.evidence.grant_of(main.project).workers:
        return False
    givers = filter(None, (contract.asker, contract.opener))
    is_from_a_worker = not contract.by_person and any(map(state.workers.of, givers))
    return has_mandate(workspace, contract, main) and not is_from_a_worker
