"""Make a checkout a dialog, name it, and follow it when it moves."""

import os
import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from mesh.agents import AGENTS, memory_of
from mesh.workspace import Workspace, now, watched
from mesh.workspace.starts import new_starts
from scanner.dialogs.checkouts import Place, fingerprint, head_branch
from scanner.dialogs.directory import NAME, Dialog, party_key
from scanner.errors import BadInput
from scanner.journal import records


def join(workspace: Workspace, place: Place, label: str | None = None) -> Dialog:
    """Return the dialog at ``place``, registering it and its project on first sight."""
    own = workspace.state.directory.named(label) if label else None
    label = None if own and (own.checkout, own.label) == (place.checkout, None) else label
    known = workspace.state.directory.at(place.checkout, label)
    if known and _is_current(workspace, known, place):
        return known
    with workspace.lock():
        dialog = _join_project(workspace, place.project)
        if place.checkout != place.project or label:
            dialog = _join_branch(workspace, dialog, place.checkout, label)
        workspace.record(*new_starts(workspace, workspace.state.contracts_near(dialog)))
    folders = watched.folders_of(dialog)
    in_checkout = [folder for folder in folders if folder.path not in dialog.memory]
    workspace.read([file for folder in in_checkout for file, _ in folder.walk()], folders)
    workspace.announce()
    return dialog


def left_behind(workspace: Workspace, name: str, newcomer: Dialog | None) -> Dialog | None:
    """Return the dialog called ``name``, if its checkout is gone and ``newcomer`` may be it."""
    gone = workspace.state.directory.named(name)
    if not gone or not _is_gone(gone):
        return None
    is_namesake = not newcomer or re.fullmatch(rf"{re.escape(gone.name)}-\d+", newcomer.name)
    # A merger can't be undone, and the checkout may only be on a disk that isn't mounted.
    if not is_namesake and gone.id not in workspace.state.forgotten:
        raise BadInput(
            f'"{name}" is the dialog at {gone.checkout}, which is gone. '
            f"To carry it on here, mail and all, run `mesh forget {gone.name}` first."
        )
    return gone


def take_over(workspace: Workspace, gone: Dialog, newcomer: Dialog) -> None:
    """Make one dialog of two: ``gone`` moves to ``newcomer``'s checkout, with the mail of both."""
    with workspace.lock():
        if gone.is_main and newcomer.is_main:
            _move_branches(workspace, gone, newcomer.project, newcomer.memory)
        merged = replace(
            newcomer,
            id=gone.id,
            joined=gone.joined,
            aliases=(*gone.aliases, *_names_in_use(workspace, gone), *newcomer.aliases),
            memory=tuple(dict.fromkeys((*newcomer.memory, *gone.memory))),
            absorbed=(*gone.absorbed, newcomer.id, *newcomer.absorbed),
        )
        _save(workspace, merged)
        regroup(workspace, merged, newcomer.group or gone.group)


def rename(workspace: Workspace, dialog: Dialog, name: str, aliases: list[str]) -> Dialog:
    """Name ``dialog``, and its worktrees after it. Mail sent to an old name keeps arriving."""
    with workspace.lock():
        directory = workspace.state.directory
        for wanted in (name, *aliases):
            if wanted != dialog.name and not re.fullmatch(r"\w[\w.@-]{0,79}", wanted):
                raise BadInput(f'"{wanted}" can\'t be a name. Use letters, digits and . _ - @')
            other = directory.named(wanted)
            if other and other.id != dialog.id:
                raise BadInput(
                    f'"{wanted}" is the dialog at {other.checkout}. Choose another name.'
                )
        for branch in directory.of_project(dialog.project) if dialog.is_main else ():
            after = name + branch.name.removeprefix(dialog.name)
            if branch.name.startswith(f"{dialog.name}@") and not directory.named(after):
                _name(workspace, branch, after, [])
        return _name(workspace, dialog, name, aliases)


def regroup(workspace: Workspace, dialog: Dialog, group: str | None) -> None:
    with workspace.lock():
        for member in workspace.state.directory.of_project(dialog.project):
            _save(workspace, replace(member, group=group and party_key(group)))


def _is_current(workspace: Workspace, dialog: Dialog, place: Place) -> bool:
    return (
        dialog.id not in workspace.state.forgotten
        and dialog.project == place.project
        and dialog.memory[:1] == (memory_of(workspace.home, place.project),)
        and set(dialog.memory).issuperset(_other_memory(workspace, place.project))
    )


def _other_memory(workspace: Workspace, project: str) -> list[str]:
    home = workspace.home
    return [
        folder for agent in AGENTS.values() for folder in agent.memory_of_project(home, project)
    ]


def _join_project(workspace: Workspace, project: str) -> Dialog:
    directory, mark = workspace.state.directory, fingerprint(project)
    moved = (d for d in directory if mark and d.fingerprint == mark and _is_gone(d))
    dialog = directory.at(project) or next(moved, None)
    dialog = dialog or _new(workspace, os.path.basename(project).removesuffix(".git"), project)
    folders = (memory_of(workspace.home, project), *dialog.memory)
    memory = tuple(dict.fromkeys((*folders, *_other_memory(workspace, project))))
    # A worktree whose main checkout has moved looks like a project until git repairs it.
    if dialog.is_main:
        _move_branches(workspace, dialog, project, memory)
    main = replace(dialog, checkout=project, project=project, memory=memory, fingerprint=mark)
    return _save(workspace, main)


def _move_branches(
    workspace: Workspace, main: Dialog, project: str, memory: tuple[str, ...]
) -> None:
    for member in workspace.state.directory.of_project(main.project):
        checkout = re.sub(f"^{re.escape(main.project)}(?=/|$)", lambda _: project, member.checkout)
        moved = replace(member, checkout=checkout, project=project, memory=memory)
        if not member.is_main and moved != member:
            _save(workspace, moved)


def _join_branch(workspace: Workspace, main: Dialog, checkout: str, label: str | None) -> Dialog:
    """Join a worktree or a labelled session. A worktree made again is the same dialog."""
    directory, folder = workspace.state.directory, os.path.basename(checkout)
    returned = (
        dialog
        for dialog in directory.of_project(main.project)
        if (os.path.basename(dialog.checkout), dialog.label) == (folder, label) and _is_gone(dialog)
    )
    dialog = directory.at(checkout, label) or next(returned, None)
    aliases = [] if label else _names_by_branch(workspace, main, checkout)
    usual = label or f"{main.name}@{folder}"
    # A new worktree keeps the name that it was asked by.
    asked = (
        {contract.receiver for contract in workspace.state.current_contracts()} if aliases else ()
    )
    name = None if dialog else next((one for one in aliases if party_key(one) in asked), None)
    if name:
        aliases = [one for one in (*aliases, usual) if one != name and not directory.named(one)]
    dialog = dialog or _new(workspace, name or usual, checkout)
    shared = replace(dialog, project=main.project, memory=main.memory, group=main.group)
    shared = replace(shared, aliases=(*shared.aliases, *aliases))
    return _save(workspace, replace(shared, checkout=checkout, label=label))


def _names_by_branch(workspace: Workspace, main: Dialog, checkout: str) -> list[str]:
    """Return the names that a worktree may go by.

    People call the worktree `../shop-tax`, on the branch `tax`, `shop@tax`.
    """
    folder, branch = os.path.basename(checkout), head_branch(Path(checkout)) or ""
    short = re.sub(rf"^{re.escape(main.name)}[-_.]", "", folder)
    names = {f"{main.name}@{part.replace('/', '-')}" for part in (branch, short) if part}
    names.discard(f"{main.name}@{folder}")
    directory = workspace.state.directory
    return sorted(name for name in names if re.fullmatch(NAME, name) and not directory.named(name))


def _new(workspace: Workspace, wanted: str, checkout: str) -> Dialog:
    plain = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", wanted))
    name = workspace.state.directory.free_name(plain or "root")
    return Dialog(f"dlg_{os.urandom(4).hex()}", name, checkout, checkout, now().isoformat())


def _name(workspace: Workspace, dialog: Dialog, name: str, aliases: list[str]) -> Dialog:
    kept = dict.fromkeys((*dialog.aliases, *_names_in_use(workspace, dialog), *aliases))
    others = tuple(alias for alias in kept if party_key(alias) != party_key(name))
    return _save(workspace, replace(dialog, name=name, aliases=others))


def _save(workspace: Workspace, dialog: Dialog) -> Dialog:
    state = workspace.state
    if state.directory.get(dialog.id) != dialog or dialog.id in state.forgotten:
        workspace.record(records.DialogSaved(dialog))
    return dialog


def _is_gone(dialog: Dialog) -> bool:
    return not (dialog.host or os.path.isdir(dialog.checkout))


def _names_in_use(workspace: Workspace, dialog: Dialog) -> list[str]:
    """Return the dialog's name if any mail bears it."""
    state = workspace.state
    parties = [party for c in state.contracts.values() for party in (c.giver, c.receiver)]
    parties += [d.name for message in state.messages.values() for d in state.route(message).named]
    return [dialog.name] if dialog.name in parties else []
