"""Undo an update of a checkout that Git gave up halfway, as on a full disk."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from scanner.git import GitError, for_git, git, run_git


def put_back(checkout: Path, old: str, new: str, kept: Collection[str]) -> None:
    """Take out only what Git wrote of ``new``, so that nobody's edit is lost. ``kept`` stay."""
    listed = git(checkout, os.environ, "diff-tree", "-r", "-z", "--name-status", old, new)
    fields = listed.split("\0")[:-1]
    changes = {
        n: status for status, n in zip(fields[::2], fields[1::2], strict=True) if n not in kept
    }
    for name, status in changes.items():
        with suppress(OSError):
            if status != "D" and _was_written(checkout, name, new):
                (checkout / name).unlink()
                os.removedirs((checkout / name).parent)
    if not changes:
        return
    variables = for_git(os.environ)
    with suppress(GitError):
        arguments = ("reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", old)
        run_git(checkout, variables, "--literal-pathspecs", *arguments, stdin=_joined(changes))
    gone = [
        n for n, status in changes.items() if status != "A" and not os.path.lexists(checkout / n)
    ]
    run_git(checkout, variables, "checkout-index", "-q", "-z", "--stdin", stdin=_joined(gone))


def _was_written(checkout: Path, name: str, commit: str) -> bool:
    """Say whether the file is as ``commit`` has it, or that cut short by a full disk."""
    path, variables = checkout / name, for_git(os.environ)
    if path.is_symlink():
        target = run_git(checkout, variables, "cat-file", "blob", f"{commit}:{name}")
        return os.fsencode(os.readlink(path)) == target
    content = path.read_bytes()
    return run_git(checkout, variables, "cat-file", "--filters", f"{commit}:{name}").startswith(
        content
    )


def _joined(names: Collection[str]) -> bytes:
    return os.fsencode("".join(f"{name}\0" for name in names))
