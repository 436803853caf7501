"""Find a dialog by name, even that of a worktree which has had no session."""

import os
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog, party_key
from scanner.git import GitError, main_checkout
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.worktrees import Worktree, list_worktrees


def find_dialog(workspace: Workspace, name: str, here: Place) -> Dialog:
    """Find a dialog. ``PROJECT@WORKTREE`` may name the worktree by its folder or its branch."""
    directory = workspace.state.directory
    owner, _, wanted = name.partition("@")
    if directory.named(name) or not wanted:
        return directory.require(name)
    project = _project_called(workspace, owner, here)
    for worktree in _worktrees(project) if project else ():
        if project and party_key(wanted) in _names_of(worktree, owner):
            return join(workspace, Place(str(worktree.path), project))
    return directory.require(name)


def what_to_land(
    workspace: Workspace, caller: Caller, name: str | None
) -> tuple[Dialog, str | None]:
    """Return the worktree that is named, or else the caller's dialog with the branch that is."""
    if name is None:
        return caller.dialog(workspace), None
    is_branch = commit_of(Path(caller.place.checkout), os.environ, f"refs/heads/{name}")
    if not is_branch or workspace.state.directory.named(name):
        return find_dialog(workspace, name, caller.place), None
    project = caller.place.project
    for worktree in _worktrees(project):
        if worktree.branch == name and main_checkout(worktree.path):
            return join(workspace, Place(str(worktree.path), project)), None
    return caller.dialog(workspace), name


def _project_called(workspace: Workspace, name: str, here: Place) -> str | None:
    if dialog := workspace.state.directory.named(name):
        return None if dialog.host else dialog.project
    folder = os.path.basename(here.project).removesuffix(".git")
    return here.project if party_key(folder) == party_key(name) else None


def _worktrees(project: str) -> list[Worktree]:
    try:
        return list_worktrees(Path(project), os.environ)
    except (GitError, FileNotFoundError):
        return []


def _names_of(worktree: Worktree, project: str) -> set[str]:
    folder, branch = worktree.path.name, worktree.branch or ""
    names = (folder, folder.removeprefix(f"{project}-"), branch, branch.replace("/", "-"))
    return {party_key(name) for name in names}
