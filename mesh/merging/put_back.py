"""Undo a fast-forward that Git gave up halfway: it writes the files before it moves the branch."""

import os
from contextlib import suppress
from pathlib import Path

from scanner.git import GitError, for_git, git, run_git, run_git_to_the_end
from verify.proof.snapshots.shadow import Blob, Shadow


def put_back(shadow: Shadow, checkout: Path, old: str, new: str) -> None:
    """Take out only what is exactly as in ``new``, so that nobody's edit is lost."""
    variables = for_git(os.environ)
    with suppress(GitError):
        run_git_to_the_end(checkout, variables, "read-tree", "-m", "-u", new, old)
    changes = shadow.differences(old, new)
    for change in changes:
        with suppress(OSError):
            if change.new and _holds(shadow, checkout, change.name, change.new):
                (checkout / change.name).unlink()
    names = [c.name for c in changes if c.old and not os.path.lexists(checkout / c.name)]
    listed = os.fsencode("".join(f"{name}\0" for name in names))
    with suppress(GitError):
        run_git(checkout, variables, "checkout-index", "-q", "-z", "--stdin", stdin=listed)


def _holds(shadow: Shadow, checkout: Path, name: str, blob: Blob) -> bool:
    path = checkout / name
    if path.is_symlink():
        return os.fsencode(os.readlink(path)) == shadow.read(name, blob)
    return git(checkout, os.environ, "hash-object", "--", name).strip() == blob.id
