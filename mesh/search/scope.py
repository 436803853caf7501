"""Which notes a dialog may recall."""

from collections.abc import Iterator
from functools import lru_cache

from mesh.workspace import Workspace, watched
from recall.hits import Scope
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.journal.state import State


def scope_of(workspace: Workspace, dialog: Dialog | None, everything: bool = False) -> Scope:
    """Apply ``recall.scope``. Not even ``everything`` crosses a group's wall."""
    setting = workspace.settings_for(dialog).recall.scope
    if dialog is None:
        return _whole_group(workspace, None)
    if everything or setting == "all":
        return _whole_group(workspace, dialog.group)

    contracts = _contracts_of_project(workspace.state, dialog)
    folders = {folder.path for folder in watched.folders_of(dialog)}
    folders.update(watched.shared_folders(workspace.home, workspace.settings))
    if setting != "own":
        folders.update(_folders_of_other_hosts(workspace.state, dialog))
    if setting == "partners":
        folders.update(_folders_of_partners(contracts, dialog))

    files = {contract.file for contract in contracts}
    files.update(_mail_of(workspace.state, dialog))
    return Scope(frozenset(folders), frozenset(files))


def _whole_group(workspace: Workspace, group: str | None) -> Scope:
    directory = workspace.state.directory
    if group is None and not any(dialog.group for dialog in directory):
        return Scope(None)
    folders = set()
    for folder in workspace.folders():
        owner = directory.owner(folder.path)
        if (owner.group if owner else None) == group:
            folders.add(folder.path)
    return Scope(frozenset(folders))


def _contracts_of_project(state: State, dialog: Dialog) -> list[Contract]:
    family = {member.id for member in state.directory.of_project(dialog.project)}
    near = state.contracts_near(dialog)
    return [contract for contract in near if any(p.id in family for p in _parties(contract))]


def _parties(contract: Contract) -> list[Dialog]:
    return [party for party in (contract.asker, *contract.owers[:1]) if party]


def _folders_of_partners(contracts: list[Contract], dialog: Dialog) -> Iterator[str]:
    for partner in {party for contract in contracts for party in _parties(contract)}:
        if partner.project != dialog.project and partner.group == dialog.group:
            yield from _paths(partner)


def _folders_of_other_hosts(state: State, dialog: Dialog) -> Iterator[str]:
    for other in state.directory:
        if other.host and other.group == dialog.group:
            yield other.memory[0]


def _mail_of(state: State, dialog: Dialog) -> Iterator[str]:
    for message in state.messages.values():
        if dialog in state.route(message).readers:
            yield message.file


@lru_cache(maxsize=256)
def _paths(dialog: Dialog) -> tuple[str, ...]:
    return tuple(folder.path for folder in watched.folders_of(dialog))
