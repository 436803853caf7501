"""A store's Git history. We never commit in the user's own repository."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mesh.extensions.common.stores import Store
from mesh.runtime.home import Home
from mesh.runtime.logs import log
from scanner.git import for_git, run_git
from scanner.hashing import short_hash

_IDENTITY = ("user.name=Dialog Mesh", "user.email=mesh@localhost")
_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Commit:
    commit: str
    at: datetime
    scope: str
    message: str


def _git_folder(home: Home, store: Store) -> Path:
    """Return the Git folder that holds a store's history.

    A store that is a repository of its own keeps its history; for any other, we do.
    """
    own = Path(store.root, ".git")
    return own if own.exists() else home.root / "history" / f"{short_hash(store.root)}.git"


def commit(home: Home, store: Store, message: str) -> None:
    """Commit the store as it stands.

    A missing or failing Git costs the history one entry, and the memory nothing.
    """
    folder = _git_folder(home, store)
    folder.parent.mkdir(exist_ok=True)
    steps = [] if folder.exists() else [("init", "-q")]
    for step in (*steps, ("add", "-A"), ("commit", "-q", "--allow-empty", "-m", message)):
        if _git(store, f"--git-dir={folder}", "--work-tree=.", *step) is None:
            log(home, "memory", f"git {step[0]} failed for {store.root}")
            return


def commits(home: Home, stores: Sequence[Store]) -> list[Commit]:
    """Return ours and, for a store that is checked in, the project's, newest first."""
    found = {}
    for store in stores:
        for repository in ([f"--git-dir={_git_folder(home, store)}", "--work-tree=."], []):
            output = _git(store, *repository, "log", "--format=%h %aI %s", "--", ".") or ""
            for line in output.split("\n")[:-1]:
                name, at, message = line.split(" ", 2)
                found[name] = Commit(name, datetime.fromisoformat(at), store.scope, message)
    return sorted(found.values(), key=lambda commit: commit.at, reverse=True)


def author(folder: str) -> str:
    return (_run(folder, "config", "user.email") or "").strip() or "unknown"


def _git(store: Store, *arguments: str) -> str | None:
    options = [word for setting in _IDENTITY for word in ("-c", setting)]
    return _run(store.root, *options, *arguments)


def _run(folder: str, *arguments: str) -> str | None:
    try:
        output = run_git(Path(folder), for_git(os.environ), *arguments, seconds=_SECONDS)
    except OSError:
        return None
    return output.decode(errors="replace")
