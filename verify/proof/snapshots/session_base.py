"""Find the commit that a session's own work stands on, after any pull or change of branch."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from scanner.git import GitError, git
from verify.proof.snapshots.branches import commit_of, commits_made_in


def moved_base(
    checkout: Path, environ: Mapping[str, str], began: datetime, head_then: str | None = None
) -> str | None:
    """Return the newest commit that isn't the session's own, unless the session began on it."""
    second = int(began.timestamp())
    head_then = head_then or commit_of(checkout, environ, f"HEAD@{{{second - 1}}}")
    if head_then is None:
        return None
    made_here = commits_made_in(checkout, environ)
    with suppress(GitError):
        log = git(
            checkout, environ, "rev-list", "--first-parent", "-n500", "--format=%H %at %P", "HEAD"
        )
        # Each commit has a heading before its line.
        for commit, written, *parents in map(str.split, log.splitlines()[1::2]):
            if commit == head_then:
                return None
            if commit not in made_here or int(written) < second or len(parents) > 1:
                return commit
    return None
