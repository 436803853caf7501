"""Choose the commit of a worktree that is to land, and find whose work it holds."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mesh.landing.results import NotLanded, Options, Result
from mesh.landing.uncommitted import uncommitted_files
from mesh.landing.unfinished import open_work_in, require_finished
from mesh.merging.landed import project_of
from mesh.merging.target import Target, upstream_of
from mesh.merging.work_patches import patch_of, proved_commit
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import git
from verify.proof.snapshots.branches import commit_of, commits_made_in
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.take import take_snapshot
from verify.proof.snapshots.worktrees import operation_under_way


@dataclass(frozen=True, slots=True)
class Candidate:
    dialog: Dialog
    head: str
    branch: str | None
    contracts: tuple[Contract, ...]
    """Those whose done work it brings, oldest first."""


def choose_candidate(
    workspace: Workspace,
    shadow: Shadow,
    dialog: Dialog,
    target: Target,
    proved: Contract | None,
    options: Options,
) -> Candidate:
    """Take the commit at which ``proved`` was done, if that is given and still stands.

    Else take the worktree's latest, short of any work on a contract that is still open.
    """
    done = _done_in(workspace, dialog.project)
    head, branch = _proved_commit(dialog, proved) if proved else (None, None)
    if options.branch:
        head, branch = (
            commit_of(target.folder, os.environ, f"refs/heads/{options.branch}"),
            options.branch,
        )
    if head is None:
        own = [one for one in done if one.work and one.work.dialog == dialog.id]
        head, branch = _latest_commit(workspace, shadow, dialog, target, own)
    if shadow.merge_base(target.tip, head) is None:
        raise BadInput(f"{dialog.name} shares no history with {target.branch}.")
    brought = tuple(_brought(workspace, shadow, dialog, target, head, done))
    require_finished(workspace, shadow, dialog, target, head, brought, options.approve)
    candidate = Candidate(dialog, head, branch, brought)
    if target.is_guessed and not options.branch:
        _require_own_commits(workspace, shadow, target, candidate)
    return candidate


def _done_in(workspace: Workspace, project: str) -> list[Contract]:
    done = (c for c in workspace.state.current_contracts() if project_of(workspace, c) == project)
    return sorted(done, key=lambda contract: contract.closed or contract.opened)


def _proved_commit(dialog: Dialog, contract: Contract) -> tuple[str | None, str | None]:
    assert contract.work
    return proved_commit(dialog, contract), contract.work.snapshot.branch


def _latest_commit(
    workspace: Workspace, shadow: Shadow, dialog: Dialog, target: Target, done: list[Contract]
) -> tuple[str, str | None]:
    checkout = Path(dialog.checkout)
    finished, branch = _proved_commit(dialog, done[-1]) if done else (None, None)
    if not checkout.is_dir():
        if finished is None:
            raise BadInput(f"{dialog.name} has no checkout on this machine.")
        return finished, branch
    today = take_snapshot(shadow, checkout, workspace.not_in_tree(dialog.checkout))
    if today.branch == target.branch:
        raise BadInput(f"{dialog.name} is on {target.branch} itself. Name the worktree to land.")
    is_waiting = finished is not None and not shadow.holds(target.tip, finished)
    if finished and is_waiting and open_work_in(workspace, dialog):
        return finished, branch
    if operation := operation_under_way(checkout):
        reason = f"a {operation} is under way in {dialog.name}. Finish or abort it."
        raise NotLanded(Result.REFUSED, reason, is_for_agent=True)
    if (names := uncommitted_files(shadow, checkout, today)) or today.head is None:
        reason = f"{dialog.name} has uncommitted work ({', '.join(names[:3])}). Commit it."
        raise NotLanded(Result.REFUSED, reason, is_for_agent=True)
    return today.head, today.branch


def _brought(
    workspace: Workspace,
    shadow: Shadow,
    dialog: Dialog,
    target: Target,
    head: str,
    done: list[Contract],
) -> Iterator[Contract]:
    changed = {file.name for file in shadow.differences(target.tip, head)}
    for contract in done:
        work = contract.work
        if work is None or changed.isdisjoint(work.changed_files):
            continue
        on_main = workspace.state.merges.on_main(contract)
        if on_main and shadow.holds(target.tip, on_main.landed.commit):
            continue
        with suppress(OSError):
            patch = patch_of(workspace, shadow, contract, work, target.tip)
            # Its own worktree may have edited it further, or rebased it.
            is_own = work.dialog == dialog.id and not patch.is_absent_from(head)
            if (is_own or patch.is_taken_into(head)) and not patch.is_whole_in(target.tip):
                yield contract


def _require_own_commits(
    workspace: Workspace, shadow: Shadow, target: Target, candidate: Candidate
) -> None:
    """Refuse a worktree that would carry another branch, such as `develop`, into main."""
    known = [target.tip, *filter(None, [upstream_of(target)])]
    listed = git(target.folder, os.environ, "rev-list", candidate.head, "--not", *known).split()
    carried = set(listed) - commits_made_in(Path(candidate.dialog.checkout), os.environ)
    for contract in candidate.contracts:
        work = contract.work
        if work and work.snapshot.head and work.base and work.base.head:
            carried -= set(
                shadow.git("rev-list", f"{work.base.head}..{work.snapshot.head}").split()
            )
    oldest = next((commit for commit in reversed(listed) if commit in carried), None)
    if oldest is None:
        return
    asked = ("for-each-ref", "--format=%(refname:short)", "--contains", oldest)
    holders = git(target.folder, os.environ, *asked, "refs/heads", "refs/remotes").split()
    own = (candidate.branch, f"origin/{candidate.branch}")
    others = [name for name in holders if name not in own and _stops_short(target, name, candidate)]
    if others:
        raise BadInput(
            f"it would carry {len(carried)} commits of {others[0]} into {target.branch}, which "
            f"{candidate.dialog.name} didn't make. Name the target with --onto, or set land.branch."
        )


def _stops_short(target: Target, branch: str, candidate: Candidate) -> bool:
    """Say whether ``branch`` lacks some of the work. Else it is a copy, or builds on it."""
    return bool(git(target.folder, os.environ, "rev-list", "-1", candidate.head, "--not", branch))
