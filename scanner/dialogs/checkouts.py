"""Which checkout and project a folder belongs to, read from ``.git`` without running git."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.git import checkout_of_folder, git


@dataclass(frozen=True, slots=True)
class Place:
    checkout: str
    project: str
    """The real path of the main checkout."""
    is_git: bool = True


def locate(folder: Path) -> Place:
    folder = folder.resolve()
    for checkout in (folder, *folder.parents):
        git = checkout / ".git"
        if os.path.isfile(git / "HEAD"):
            return Place(str(checkout), str(checkout))
        if os.path.isfile(git):
            return Place(str(checkout), str(_main_checkout(git) or checkout))
    return Place(str(folder), str(folder), is_git=False)


def fingerprint(project: str) -> str | None:
    """Name a repository in a way that survives ``mv``, but not a copy or a new ``git init``."""
    for name in ("description", "info", "refs"):
        try:
            status = os.stat(os.path.join(project, ".git", name))
        except OSError:
            continue
        return f"{status.st_ino}:{status.st_mtime_ns}"
    return None


def head_branch(checkout: Path) -> str | None:
    with suppress(OSError):
        head = os.fsdecode((private_folder(checkout) / "HEAD").read_bytes()).strip()
        if head == "ref: refs/heads/.invalid":
            # With reftable the file is a stub, and only Git can tell.
            return git(checkout, os.environ, "branch", "--show-current").strip() or None
        if head.startswith("ref: refs/heads/"):
            return head.removeprefix("ref: refs/heads/")
    return None


def made_at(worktree: Path) -> float | None:
    """Return when a worktree was added.

    Git writes this file when it adds a worktree, and never again.
    """
    try:
        return (private_folder(worktree) / "commondir").stat().st_mtime
    except OSError:
        return None


def private_folder(checkout: Path) -> Path:
    """Return the folder that holds this checkout's own HEAD and index."""
    git = checkout / ".git"
    if not git.is_file():
        return git
    return checkout / os.fsdecode(git.read_bytes()).removeprefix("gitdir:").strip()


def _main_checkout(git_file: Path) -> Path | None:
    """Follow a worktree's ``.git`` file. A submodule has no ``commondir``, and stands alone."""
    try:
        private = private_folder(git_file.parent)
        common = (private / os.fsdecode((private / "commondir").read_bytes()).strip()).resolve()
    except (OSError, ValueError):
        return None
    return common.parent if common.name == ".bare" else checkout_of_folder(common) or common
