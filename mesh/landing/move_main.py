"""Make sure that the target can move without touching anything of the person's, and move it."""

import json
import os
import subprocess
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mesh.landing.move_branch import HAS_MOVED
from mesh.landing.uncommitted import uncommitted_files
from mesh.merging.target import Target
from mesh.runtime import processes
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import private_folder
from scanner.errors import BadInput
from scanner.git import GitError, git, is_repository
from verify.proof.snapshots.branches import branch_of, commit_of
from verify.proof.snapshots.shadow import Difference, Shadow
from verify.proof.snapshots.take import take_snapshot
from verify.proof.snapshots.worktrees import branch_left_by, list_worktrees, operation_under_way


def checkout_of(workspace: Workspace, target: Target) -> Path | None:
    """Return the checkout that has the target's branch."""
    for worktree in list_worktrees(target.folder, os.environ):
        if worktree.branch == target.branch:
            return worktree.path
    asked = ("rev-parse", "--path-format=absolute", "--git-common-dir")
    common = Path(git(target.folder, os.environ, *asked).removesuffix("\n"))
    head = git(common, os.environ, "--git-dir=.", "rev-parse", "--symbolic-full-name", "HEAD")
    is_bare = git(common, os.environ, "--git-dir=.", "config", "--default=false", "core.bare")
    if is_bare.strip() == "true" or head.strip() != f"refs/heads/{target.branch}":
        return None
    # With --separate-git-dir, the repository doesn't know where its own checkout is.
    for place in (Path(dialog.checkout) for dialog in workspace.dialogs):
        if is_repository(place) and private_folder(place).resolve() == common.resolve():
            return place
    raise BadInput(f"{target.branch} is checked out where we can't find it. Run `mesh join` there.")


def require_room(
    workspace: Workspace, shadow: Shadow, target: Target, checkout: Path | None, tree: str
) -> list[str]:
    """Raise `BadInput` if it would overwrite something. Return the files that are as wanted."""
    worktrees = list_worktrees(target.folder, os.environ)
    coming_back = [one.path for one in worktrees if branch_left_by(one.path) == target.branch]
    for place in filter(None, (checkout, *coming_back)):
        if operation := operation_under_way(place):
            raise BadInput(f"a {operation} is under way in {place}. Finish or abort it.")
    if checkout is None:
        return []
    today = take_snapshot(shadow, checkout, workspace.not_in_tree(str(checkout)))
    edited = set(uncommitted_files(shadow, checkout, today))
    changes = shadow.differences(target.tip, tree)
    removed = {change.name for change in changes if change.new is None}
    in_the_way = [
        change
        for change in changes
        if change.name in edited
        or (change.old is None and _is_taken(checkout, change.name, removed))
    ]
    for change in in_the_way:
        if not _is_as_wanted(checkout, change):
            raise BadInput(
                f"it would overwrite {checkout / change.name}, which isn't committed. "
                "Commit it, or move it away."
            )
    return [change.name for change in in_the_way]


def move_main(workspace: Workspace, shadow: Shadow, target: Target, commit: str) -> bool:
    """Move the target to ``commit``. Say no if it has moved, or been checked out, meanwhile."""
    if commit_of(target.folder, os.environ, f"refs/heads/{target.branch}") != target.tip:
        return False
    checkout = checkout_of(workspace, target)
    as_wanted = require_room(workspace, shadow, target, checkout, commit)
    move = {
        "folder": str(checkout or target.folder),
        "is_checked_out": checkout is not None,
        "branch": target.branch,
        "old": target.tip,
        "new": commit,
        "as_wanted": as_wanted,
    }
    # In a session of its own, it gets to its end even if we are killed.
    process = subprocess.Popen(
        processes.command("mesh.landing.move_branch", json.dumps(move)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    cause = os.fsdecode(process.communicate()[1]).strip()
    has_switched = checkout is not None and branch_of(checkout, os.environ) != target.branch
    if process.returncode not in (0, HAS_MOVED) and not has_switched:
        raise BadInput(f"Git won't move {target.branch}: {cause[-300:]}")
    return process.returncode == 0


def _is_as_wanted(checkout: Path, change: Difference) -> bool:
    """Say whether the file is already as it will be, like a giver's own copy of its test."""
    path = checkout / change.name
    with suppress(GitError):
        if change.new and path.is_file() and not path.is_symlink():
            return (
                git(checkout, os.environ, "hash-object", "--", change.name).strip() == change.new.id
            )
    return False


def _is_taken(checkout: Path, name: str, removed: set[str]) -> bool:
    """Say whether something that Git doesn't track, an ignored file say, lies at ``name``."""
    path = checkout / name
    if path.is_dir() and not path.is_symlink():
        inside = (str(file.relative_to(checkout)) for file in path.rglob("*") if not file.is_dir())
        return not removed.issuperset(inside)
    # Where letter case is ignored, that may be the same file under its old name.
    old_names = [checkout / old for old in removed if old.casefold() == name.casefold()]
    if path.exists() and any(old.exists() and old.samefile(path) for old in old_names):
        return False
    folders = [str(folder) for folder in PurePosixPath(name).parents if str(folder) not in removed]
    return os.path.lexists(path) or any((checkout / folder).is_file() for folder in folders)
