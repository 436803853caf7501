"""Tell when a note was written beside work that main lacks. Worktrees share their memory."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mesh.merging.target import target_of
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.dialogs.checkouts import head_branch, locate
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal.records import BranchWork
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.patches import patch_between
from verify.proof.snapshots.take import take_snapshot
from verify.proof.snapshots.worktrees import checkout_in


def work_beside_main(workspace: Workspace, checkout: str) -> BranchWork | None:
    """Return what the checkout has now that main lacks, if anything."""
    with suppress(OSError, BadInput):
        main = target_of(workspace, locate(Path(checkout)).project)
        branch = head_branch(Path(checkout))
        head = None if branch == main.branch else commit_of(Path(checkout), os.environ, "HEAD")
        if head is None:
            return None
        with open_shadow(workspace, checkout) as shadow:
            if not shadow.holds(main.tip, head):
                return BranchWork(head, branch, is_committed=True)
            if take_snapshot(shadow, Path(checkout), workspace.not_in_tree(checkout)).dirty:
                return BranchWork(head, branch, is_committed=False)
    return None


def unlanded_branch(workspace: Workspace, file: str, reader: Dialog | None) -> str | None:
    """Name the branch that a note was written on, unless main or the reader has its work."""
    writer = workspace.state.writers.get(file)
    author = workspace.state.directory.get(writer.dialog) if writer else None
    if not (writer and writer.work and author):
        return None
    work = writer.work
    is_in_its_checkout = reader is not None and reader.checkout == author.checkout
    if is_in_its_checkout and head_branch(Path(author.checkout)) == work.branch:
        return None
    with suppress(OSError, BadInput):
        if not _has_landed(workspace, author, work):
            return work.branch or work.head[:7]
    return None


def _has_landed(workspace: Workspace, author: Dialog, work: BranchWork) -> bool:
    """Ask of the branch as it is now too, since it may have been amended or rebased."""
    checkout = checkout_in(Path(author.project), os.environ)
    if work.branch:
        latest = commit_of(checkout, os.environ, f"refs/heads/{work.branch}")
    else:
        latest = commit_of(Path(author.checkout), os.environ, "HEAD")
    if not work.is_committed and latest == work.head:
        return False
    written = commit_of(checkout, os.environ, work.head) if work.is_committed else None
    commits = {commit for commit in (written, latest) if commit}
    tip = target_of(workspace, author.project).tip
    # Of a deleted branch whose commits are gone, we can't tell.
    return not commits or any(_is_in(workspace, str(checkout), one, tip) for one in commits)


@lru_cache(maxsize=64)
def _is_in(workspace: Workspace, checkout: str, commit: str, tip: str) -> bool:
    with open_shadow(workspace, checkout) as shadow:
        fork = shadow.merge_base(commit, tip)
        if fork in (None, commit):
            return fork == commit
        names = [file.name for file in shadow.differences(str(fork), commit)]
        patch = patch_between(shadow, str(fork), commit, names, commit)
        return not names or patch.follow(str(fork), tip) is not None
