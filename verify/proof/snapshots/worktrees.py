"""List a project's checkouts."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.dialogs.checkouts import private_folder
from scanner.git import checkout_of_folder, git, is_repository

_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "BISECT_LOG": "bisection",
}


@dataclass(frozen=True, slots=True)
class Worktree:
    path: Path
    branch: str | None


def list_worktrees(checkout: Path, environ: Mapping[str, str]) -> list[Worktree]:
    """Return those whose folder is there, the main checkout first."""
    found = []
    for entry in git(checkout, environ, "worktree", "list", "--porcelain").split("\n\n"):
        path = re.match(r"worktree (.+)", entry)
        branch = re.search(r"(?m)^branch refs/heads/(.+)", entry)
        if path is None or "\nbare" in entry:
            continue
        # For a submodule, Git lists the repository's folder in place of its checkout.
        folder = (
            Path(path[1]) if is_repository(Path(path[1])) else checkout_of_folder(Path(path[1]))
        )
        if folder and is_repository(folder):
            found.append(Worktree(folder.resolve(), branch[1] if branch else None))
    return found


def checkout_in(project: Path, environ: Mapping[str, str]) -> Path:
    """A bare repository has no checkout of its own, so one of its worktrees stands in."""
    if is_repository(project) or not (project / "worktrees").is_dir():
        return project
    with suppress(OSError, IndexError):
        return list_worktrees(project, environ)[0].path
    return project


def branch_left_by(checkout: Path) -> str | None:
    """Return the branch to which a rebase or a bisection will come back."""
    for mark in ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"):
        with suppress(OSError):
            name = os.fsdecode((private_folder(checkout) / mark).read_bytes())
            return name.strip().removeprefix("refs/heads/")
    return None


def operation_under_way(checkout: Path) -> str | None:
    folder = private_folder(checkout)
    return next((name for mark, name in _UNDER_WAY.items() if (folder / mark).exists()), None)
