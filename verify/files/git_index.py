"""Take hashes from Git's index, for a repository that is too large to read at every turn."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from scanner.git import GitError, git

_SUFFIXES = {"H 100644": "", "H 100755": "x"}
"""By the start of a row: a plain file that Git hasn't been told to overlook."""


def unchanged_files(root: Path, rows: Sequence[str], environ: Mapping[str, str]) -> dict[str, str]:
    """Return the files that are as Git's index has them, from ``git ls-files --stage -v``."""
    if has_own_filter(root, environ):
        return {}
    hashes = {
        row[row.index("\t") + 1 :]: row[9:41] + _SUFFIXES[row[:8]]
        for row in rows
        if row[:8] in _SUFFIXES
    }
    changed = git(root, environ, "diff-files", "-z", "--name-only", "--ignore-submodules")
    for name in changed.split("\0"):
        hashes.pop(name, None)
    return hashes


def has_own_filter(root: Path, environ: Mapping[str, str]) -> bool:
    """Say whether the repository sets a filter, which comparing its files would run."""
    try:
        found = git(root, environ, "config", "--show-scope", "--get-regexp", r"^filter\.")
    except GitError:
        return False
    return any(line.startswith(("local", "worktree")) for line in found.splitlines())
