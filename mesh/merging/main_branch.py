"""A project's main: its default branch."""

import os
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from verify.proof.snapshots.branches import commit_of, default_branch
from verify.proof.snapshots.worktrees import checkout_in


@dataclass(frozen=True, slots=True)
class Main:
    branch: str
    tip: str


def main_of(checkout: str) -> Main:
    folder = checkout_in(Path(checkout), os.environ)
    branch = default_branch(folder, os.environ)
    tip = commit_of(folder, os.environ, f"refs/heads/{branch}") if branch else None
    if not (branch and tip):
        raise BadInput(
            f"{checkout} is no Git repository with a main branch. Commit something first."
        )
    return Main(branch, tip)
