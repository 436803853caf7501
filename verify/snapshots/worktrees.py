"""List a project's checkouts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from scanner.dialogs.checkouts import private_folder
from scanner.git import git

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
        if path and "\nbare" not in entry and Path(path[1], ".git").exists():
            found.append(Worktree(Path(path[1]).resolve(), branch[1] if branch else None))
    return found


def operation_under_way(checkout: Path) -> str | None:
    folder = private_folder(checkout)
    return next((name for mark, name in _UNDER_WAY.items() if (folder / mark).exists()), None)
