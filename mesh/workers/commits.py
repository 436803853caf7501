"""Commit and merge for a worker, whose sandbox may not let it."""

import os
from contextlib import suppress
from pathlib import Path

from scanner.contracts.model import Contract
from scanner.git import GitError, run_git
from scanner.text.quote import one_line
from verify.proof.snapshots.shadow import OUR_IDENTITY
from verify.proof.snapshots.worktrees import operation_under_way

# A hook would run the worker's files outside its sandbox.
_NO_PROGRAMS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
_SIGNING_SECONDS = 120


def git_as_user(checkout: Path, *arguments: str) -> str:
    """Run Git with the user's name and signing, but with no hook."""
    environ = dict(os.environ)
    try:
        run_git(checkout, environ, "var", "GIT_COMMITTER_IDENT")
    except GitError:
        environ |= OUR_IDENTITY
    words = (*_NO_PROGRAMS, *arguments)
    return os.fsdecode(
        run_git(checkout, environ, *words, seconds=_SIGNING_SECONDS, as_configured=True)
    )


def commit_work(checkout: Path, contract: Contract, left_out: tuple[Path, ...]) -> None:
    """Commit all that has changed, unless a conflict is still marked. Raise `GitError`."""
    operation = operation_under_way(checkout)
    if operation not in (None, "merge") or any(map(_has_conflict_marks, _unmerged_files(checkout))):
        return
    git_as_user(checkout, "add", "--all")
    if notes := [str(path) for path in left_out if path.exists()]:
        git_as_user(checkout, "--literal-pathspecs", "reset", "--quiet", "--", *notes)
    if operation:
        git_as_user(checkout, "commit", "--quiet", "--no-edit")
    elif git_as_user(checkout, "diff", "--cached", "--name-only"):
        message = f"{one_line(contract.deliverable, 72)}\n\nFor {contract.id}."
        git_as_user(checkout, "commit", "--quiet", f"--message={message}")


def uncommitted_files(checkout: Path) -> list[str]:
    options = ("--porcelain", "-z", "--no-renames", "--untracked-files=normal")
    return [row[3:] for row in git_as_user(checkout, "status", *options).split("\0") if row]


def catch_up(checkout: Path, commit: str) -> None:
    """Move a worktree on to ``commit``, if it has nothing of its own in the way."""
    with suppress(GitError):
        git_as_user(checkout, "merge", "--ff-only", "--no-squash", "--quiet", commit)


def begin_merge(checkout: Path, commit: str) -> None:
    """Merge, and leave any conflict marked in the files for the worker to resolve.

    One that Git can't mark, as in a binary or deleted file, would pass for resolved, and the other
    side's change would be lost. So such a merge is taken back.
    """
    if operation_under_way(checkout):
        return
    with suppress(GitError):
        git_as_user(checkout, "merge", "--ff", "--no-edit", "--no-squash", "--quiet", commit)
    if not all(map(_has_conflict_marks, _unmerged_files(checkout))):
        git_as_user(checkout, "merge", "--abort")


def _unmerged_files(checkout: Path) -> list[Path]:
    unmerged = git_as_user(checkout, "diff", "--name-only", "--diff-filter=U", "-z").split("\0")
    return [checkout / name for name in unmerged if name]


def _has_conflict_marks(file: Path) -> bool:
    # With the attribute conflict-marker-size, a mark is longer.
    return file.is_file() and b"\n>>>>>>>" in file.read_bytes()
