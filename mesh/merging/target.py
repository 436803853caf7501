"""Find the branch that work lands on. The docs call it main, whatever its name."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.errors import BadInput
from scanner.git import GitError, git
from verify.proof.snapshots.branches import commit_of, default_branch
from verify.proof.snapshots.worktrees import checkout_in


@dataclass(frozen=True, slots=True)
class Target:
    branch: str
    tip: str
    is_guessed: bool
    folder: Path
    """Some checkout of its repository, in which to ask Git."""
    remote: str | None = None
    """For a pull request: the remote whose branch it is."""


def target_of(workspace: Workspace, project: str, onto: str | None = None) -> Target:
    folder = checkout_in(Path(project), os.environ)
    chosen = onto or workspace.settings_of(project).land.branch
    branch = chosen or default_branch(folder, os.environ)
    tip = commit_of(folder, os.environ, f"refs/heads/{branch}") if branch else None
    if chosen and not tip:
        setting = "--onto" if onto else "land.branch"
        raise BadInput(f"there is no branch {chosen}. Make it, or correct {setting}.")
    if not (branch and tip):
        raise BadInput(
            f"{project} is no Git repository with a main branch. Commit something first."
        )
    return Target(branch, tip, not chosen, folder)


def tip_for(workspace: Workspace, target: Target, contract: Contract) -> str:
    """Return the commit in which to look for its work: for a pull request, the remote's."""
    request = workspace.state.merges.pull_request(contract)
    fetched = request and commit_of(target.folder, os.environ, f"refs/remotes/{request.into}")
    return fetched or target.tip


def upstream_of(target: Target) -> str | None:
    """Return the name of the remote's branch that it follows, as last fetched."""
    with suppress(GitError):
        asked = ("rev-parse", "--abbrev-ref", "--end-of-options", f"{target.branch}@{{upstream}}")
        return git(target.folder, os.environ, *asked).split()[-1]
    return None


def lag_of(target: Target) -> str | None:
    """Say so if it lacks commits that have been fetched."""
    upstream = upstream_of(target)
    if upstream is None:
        return None
    missing = git(target.folder, os.environ, "rev-list", "--count", f"{target.tip}..{upstream}")
    if not int(missing):
        return None
    return f"{target.branch} is behind {upstream} by {int(missing)}. Pull before you push."
