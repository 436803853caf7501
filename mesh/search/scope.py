"""Which notes a dialog may recall."""

from functools import lru_cache

from mesh.workspace import Workspace, watched
from recall.hits import Scope
from scanner.dialogs.directory import Dialog


def scope_of(workspace: Workspace, dialog: Dialog | None, everything: bool = False) -> Scope:
    """Apply ``recall.scope``. Not even ``everything`` crosses a group's wall."""
    reach = "all" if everything else workspace.settings_for(dialog).recall.scope
    group = dialog.group if dialog else None
    state = workspace.state
    if reach == "all" or dialog is None:
        if all(other.group == group for other in state.directory) and group is None:
            return Scope(None)
        owners = ((folder, state.directory.owner(folder.path)) for folder in workspace.folders())
        return Scope(frozenset(f.path for f, owner in owners if (owner and owner.group) == group))
    family = state.directory.of_project(dialog.project)
    ids = {member.id for member in family}
    members: set[Dialog] = set()
    files = {m.file for m in state.messages.values() if dialog in state.route(m).readers}
    for contract in state.contracts_near(dialog):
        parties = [party for party in (contract.asker, *contract.owers[:1]) if party]
        if any(party.id in ids for party in parties):
            files.add(contract.file)
            members.update(p for p in parties if reach == "partners" and p.id not in ids)
    folders = {path for member in members if member.group == group for path in _paths(member)}
    folders |= {folder.path for folder in watched.folders_of(dialog)}
    if reach != "own":
        folders |= {far.memory[0] for far in state.directory if far.host and far.group == group}
    folders |= set(watched.shared_folders(workspace.home, workspace.settings))
    return Scope(frozenset(folders), frozenset(files))


@lru_cache(maxsize=256)
def _paths(dialog: Dialog) -> tuple[str, ...]:
    return tuple(folder.path for folder in watched.folders_of(dialog))
