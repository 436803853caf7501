"""Commit a working tree, uncommitted files included, into a shadow."""

import os
import shutil
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from scanner.dialogs.checkouts import private_folder
from scanner.errors import BadInput
from scanner.git import git, is_repository
from scanner.proofs import Snapshot
from verify.files.tree import Listing, hash_files, list_tree, name_of
from verify.proof.snapshots.branches import branch_of, commit_of
from verify.proof.snapshots.shadow import Shadow

_AT_ONCE = 4
_LARGEST_UNTRACKED = 8 * 1024**2
_MOST_UNTRACKED = 200 * 1024**2


def take_snapshot(shadow: Shadow, checkout: Path, exclude: Sequence[Path] = ()) -> Snapshot:
    """Only what differs from the checkout's index is stored."""
    environ = shadow.environ
    listing = list_tree(checkout, environ, exclude)
    inner = tuple(filter(None, listing.repositories))
    nested = [name for name in listing.files if name.startswith(inner)]
    names = _within_limits(checkout, listing, set(nested))
    head = commit_of(checkout, environ, "HEAD")

    def update_index(files: Sequence[str], *options: str) -> None:
        listed = os.fsencode("".join(f"{name}\0" for name in files))
        arguments = ("update-index", *options, "-z", "--stdin")
        if files:
            shadow.git(*arguments, stdin=listed, cwd=checkout, GIT_WORK_TREE=str(checkout))

    unchanged = _unchanged_though_filtered(shadow, checkout, listing)
    names = [name for name in names if name not in unchanged]
    _copy_index(shadow, checkout)
    hidden = _hidden_from_git(shadow, checkout)
    update_index(hidden, "--no-assume-unchanged")
    update_index(hidden, "--no-skip-worktree")
    update_index(names, "--add", "--remove", "--replace", "--ignore-skip-worktree-entries")
    tree = shadow.git("write-tree", "--missing-ok")
    return Snapshot(
        commit=shadow.commit(tree, filter(None, [head]), "Working tree"),
        tree=tree,
        head=head,
        branch=branch_of(checkout, environ),
        dirty=head is None or tree != shadow.tree_of(head),
        nested=name_of(hash_files(checkout, nested, None)) if nested else None,
    )


def take_snapshots(
    shadow: Shadow, checkouts: Mapping[Path, Sequence[Path]]
) -> dict[Path, Snapshot]:
    """Take several at once. Each checkout comes with what to leave out of it."""
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        futures = {
            path: pool.submit(take_snapshot, shadow.with_own_index(f"index{n}"), path, exclude)
            for n, (path, exclude) in enumerate(checkouts.items())
        }
    return {path: future.result() for path, future in futures.items()}


def _unchanged_though_filtered(shadow: Shadow, checkout: Path, listing: Listing) -> set[str]:
    """A shadow runs no filter, so to it every file of Git LFS that was touched looks changed."""
    if shadow.filtering is None or not any(".gitattributes" in name for name in listing.tracked):
        return set()
    filtered = ("--", ":/", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)")
    names = set(git(checkout, shadow.environ, "ls-files", "-z", *filtered).split("\0")[:-1])
    if not names:
        return names
    changed = git(checkout, shadow.environ, "ls-files", "-z", "--modified", *filtered)
    return names - set(changed.split("\0"))


def _within_limits(checkout: Path, listing: Listing, nested: set[str]) -> list[str]:
    tracked = set(listing.tracked)
    names, total = [], 0
    for name in listing.files:
        if name in nested:
            continue
        size = 0 if name in tracked else _size(checkout / name)
        if size <= _LARGEST_UNTRACKED:
            names.append(name)
            total += size
    if total > _MOST_UNTRACKED:
        raise BadInput(
            f"{checkout} holds over {_MOST_UNTRACKED >> 20} MB that Git neither tracks nor ignores"
        )
    return names


def _size(path: Path) -> int:
    try:
        return path.lstat().st_size
    except FileNotFoundError:
        return 0


def _copy_index(shadow: Shadow, checkout: Path) -> None:
    shadow.index.unlink(missing_ok=True)
    if not is_repository(checkout):
        return
    private = private_folder(checkout)
    with suppress(FileNotFoundError):
        shutil.copy2(private / "index", shadow.index)
        for shared in private.glob("sharedindex.*"):
            shutil.copy2(shared, shadow.folder)


def _hidden_from_git(shadow: Shadow, checkout: Path) -> list[str]:
    """The files that are there, but whose changes Git has been told to overlook."""
    listed = shadow.git("ls-files", "-zv", cwd=checkout, GIT_WORK_TREE=str(checkout))
    return [
        entry[2:]
        for entry in listed.split("\0")[:-1]
        if entry[0] == "h" or (entry[0] in "Ss" and os.path.lexists(checkout / entry[2:]))
    ]
