"""A project's main: its default branch."""

import os
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from verify.snapshots.branches import commit_of, default_branch


@dataclass(frozen=True, slots=True)
class Main:
    branch: str
    tip: str


def main_of(checkout: str) -> Main:
    branch = default_branch(Path(checkout), os.environ)
    tip = commit_of(Path(checkout), os.environ, f"refs/heads/{branch}") if branch else None
    if not (branch and tip):
        raise BadInput(
            f"{checkout} is no Git repository with a main branch. Commit something first."
        )
    return Main(branch, tip)
