"""Turn a contract's delivered work into a patch that can be looked for in any commit."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from mesh.verifier.claim_status import start_of
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract, Work
from scanner.dialogs.directory import Dialog
from scanner.git import git
from verify.proof.snapshots.patches import Patch, patch_between
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.worktrees import checkout_in


def shadow_for(
    workspace: Workspace, checkout: str, contracts: Iterable[Contract]
) -> AbstractContextManager[Shadow]:
    """Open a shadow that holds all that these contracts have delivered."""
    snapshots = []
    for contract in contracts:
        snapshots.append(start_of(workspace, contract))
        for work in workspace.state.work.get(contract.key, {}).values():
            snapshots += [work.snapshot, work.base]
    return open_shadow(workspace, checkout, filter(None, snapshots))


def patch_of(
    workspace: Workspace, shadow: Shadow, contract: Contract, work: Work, tip: str
) -> Patch:
    """Return the work as a patch. Raise `OSError` if its objects are gone.

    For work with no recorded base, the fork from ``tip`` is the base.
    """
    snapshot, base = work.snapshot, work.base or start_of(workspace, contract)
    before = base.tree if base else shadow.merge_base(snapshot.commit, tip) or tip
    commit = None if snapshot.dirty else snapshot.head
    return patch_between(shadow, before, snapshot.tree, work.changed_files, commit)


def proved_commit(dialog: Dialog, contract: Contract) -> str | None:
    """Return the commit of its worktree that holds exactly what was done, if one still does."""
    assert contract.work
    snapshot, checkout = contract.work.snapshot, Path(dialog.checkout)
    if not checkout.is_dir():
        return None if snapshot.dirty else snapshot.head
    with suppress(OSError):
        since = f"{snapshot.head}^@"
        listed = git(checkout, os.environ, "log", "--format=%H %T", "HEAD", "--not", since)
        for commit, tree in map(str.split, reversed(listed.splitlines())):
            if tree == snapshot.tree:
                return commit
    return None


def source_diff(workspace: Workspace, contract: Contract) -> str:
    """Return what its work changed, if we still have that."""
    work = contract.work
    dialog = workspace.state.directory.get(work.dialog) if work else None
    if not (work and work.base and work.changed_files and dialog) or dialog.host:
        return ""
    checkout = str(checkout_in(Path(dialog.project), os.environ))
    with suppress(OSError), shadow_for(workspace, checkout, [contract]) as shadow:
        return shadow.patch(work.base.tree, work.snapshot.tree, work.changed_files)
    return ""


def rejected_work(workspace: Workspace, contract: Contract) -> Work | None:
    delivered = workspace.state.work.get(contract.key, {}).values()
    return next((work for work in delivered if work.snapshot == contract.rejected), None)
