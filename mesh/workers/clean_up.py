"""Remove a worktree that we made, with its branch, once it holds nothing that is only there."""

import os
from dataclasses import replace
from pathlib import Path

from mesh.merging.landed import is_landed
from mesh.merging.target import target_of, tip_for
from mesh.runtime.sessions import live_sessions
from mesh.workers.commits import uncommitted_files
from mesh.workers.roster import update
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.errors import BadInput
from scanner.git import GitError, git
from scanner.journal.records import Worker, WorkerState
from verify.proof.snapshots.branches import commit_of


def has_nothing_left_to_do(workspace: Workspace, worker: Worker) -> bool:
    dialog = workspace.state.directory.at(worker.checkout)
    if dialog is None:
        contract = workspace.state.contract(worker.contract)
        return contract is None or not contract.is_open
    own = [c for c in workspace.state.contracts_near(dialog) if c.owed_by[:1] == (dialog,)]
    is_waiting = any(one.is_open or is_landed(workspace, one) is False for one in own)
    return not is_waiting and all(s.dialog != dialog.id for s in live_sessions(workspace.home))


def retire(workspace: Workspace, worker: Worker) -> None:
    """Retire a worker and remove the worktree that we made, or record why that must stay."""
    try:
        if worker.branch:
            _remove(workspace, worker, worker.branch)
    except (GitError, BadInput) as error:
        cause = error.cause if isinstance(error, GitError) else str(error)
        update(workspace, worker, state=WorkerState.KEPT, cause=cause)
    else:
        update(workspace, worker, state=WorkerState.RETIRED, cause=None, refused=())


def _remove(workspace: Workspace, worker: Worker, branch: str) -> None:
    checkout, target = Path(worker.checkout), target_of(workspace, worker.project)
    tip = commit_of(target.folder, os.environ, f"refs/heads/{branch}")
    heads = {tip, commit_of(checkout, os.environ, "HEAD")}
    if contract := workspace.state.contract(worker.contract):
        target = replace(target, tip=tip_for(workspace, target, contract))
    with open_shadow(workspace, str(target.folder)) as shadow:
        for head in filter(None, heads):
            if shadow.holds(target.tip, head):
                continue
            merge = shadow.merge(target.tip, head)
            if merge.conflicts or merge.tree != shadow.tree_of(target.tip):
                raise BadInput(f"it has commits that {target.branch} lacks")
    if checkout.is_dir():
        if uncommitted_files(checkout):
            raise BadInput("it has uncommitted files")
        git(target.folder, os.environ, "worktree", "remove", str(checkout))
    if tip:
        git(target.folder, os.environ, "branch", "--delete", "--force", "--quiet", branch)
