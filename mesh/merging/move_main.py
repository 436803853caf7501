"""The only steps of a landing that write to the user's repository."""

import os
import re
from pathlib import Path, PurePosixPath

from mesh.merging.main_branch import Main, main_of
from mesh.merging.put_back import put_back
from mesh.merging.uncommitted import uncommitted_files
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import GitError, for_git, git, run_git, run_git_to_the_end
from scanner.proofs import Snapshot
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.take import take_snapshot
from verify.proof.snapshots.worktrees import branch_left_by, list_worktrees, operation_under_way


def require_room(workspace: Workspace, shadow: Shadow, project: str, main: Main, tree: str) -> None:
    """Raise `BadInput` if moving main to ``tree`` would touch anything of the person's."""
    checkout = _checkout_of(project, main)
    worktrees = list_worktrees(Path(project), os.environ)
    coming_back = [one.path for one in worktrees if branch_left_by(one.path) == main.branch]
    for place in (Path(project), checkout, *coming_back):
        if place and place.joinpath(".git").exists() and (operation := operation_under_way(place)):
            raise BadInput(f"a {operation} is under way in {place}. Finish or abort it.")
    if checkout is None:
        return
    today = take_snapshot(shadow, checkout, workspace.not_in_tree(str(checkout)))
    edited = set(uncommitted_files(shadow, checkout, today))
    changes = shadow.differences(main.tip, tree)
    removed = {change.name for change in changes if change.new is None}
    for change in changes:
        if change.name in edited or (
            change.old is None and _is_taken(checkout, change.name, removed)
        ):
            raise BadInput(
                f"it would overwrite {checkout / change.name}, which isn't committed. "
                "Commit it, or move it away."
            )


def merge_commit(shadow: Shadow, dialog: Dialog, main: Main, work: Snapshot, tree: str) -> str:
    """Return the worktree's own commit if that holds main, else a merge in the user's name."""
    assert work.head
    if shadow.holds(work.head, main.tip):
        return work.head
    message = f"Merge branch '{work.branch}'" if work.branch else f"Merge {dialog.name}"
    return shadow.commit(tree, (main.tip, work.head), message, **_identity(dialog.checkout))


def move_main(workspace: Workspace, shadow: Shadow, project: str, main: Main, commit: str) -> bool:
    """Fast-forward main to ``commit``. Say no if main has moved since ``main`` was read."""
    if main_of(project) != main:
        return False
    require_room(workspace, shadow, project, main, commit)
    variables, checkout = for_git(os.environ), _checkout_of(project, main)
    run_git(Path(project), variables, "unpack-objects", "-q", stdin=shadow.pack(commit, main.tip))
    try:
        if checkout:
            # The branch's own options could turn this into a squash, which moves nothing.
            plainly = ("-c", f"branch.{main.branch}.mergeOptions=", "merge", "--no-squash")
            options = ("--ff-only", "--quiet", "--no-autostash", "--no-overwrite-ignore")
            run_git_to_the_end(checkout, variables, *plainly, *options, commit)
        else:
            update = (f"refs/heads/{main.branch}", commit, main.tip)
            run_git_to_the_end(Path(project), variables, "update-ref", "-m", "mesh land", *update)
    except GitError as error:
        if main_of(project) != main:
            return False
        if checkout:
            put_back(shadow, checkout, main.tip, commit)
        raise BadInput(f"Git won't move {main.branch}: {error.cause}") from None
    return True


def _checkout_of(project: str, main: Main) -> Path | None:
    worktrees = list_worktrees(Path(project), os.environ)
    return next((worktree.path for worktree in worktrees if worktree.branch == main.branch), None)


def _is_taken(checkout: Path, name: str, removed: set[str]) -> bool:
    """Whether something that Git doesn't track, an ignored file say, lies where ``name`` goes."""
    path = checkout / name
    if path.is_dir() and not path.is_symlink():
        inside = (str(file.relative_to(checkout)) for file in path.rglob("*") if not file.is_dir())
        return not removed.issuperset(inside)
    folders = [str(folder) for folder in PurePosixPath(name).parents if str(folder) not in removed]
    return os.path.lexists(path) or any((checkout / folder).is_file() for folder in folders)


def _identity(checkout: str) -> dict[str, str]:
    try:
        name, email = (
            git(Path(checkout), os.environ, "config", key).strip()
            for key in ("user.name", "user.email")
        )
    except GitError:
        return {k: v for k, v in os.environ.items() if re.match(r"GIT_(AUTHOR|COMMITTER)_", k)}
    return {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", name), ("EMAIL", email))
    }
