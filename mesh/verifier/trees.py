"""Today's tree of a checkout, for telling a current run from a stale one."""

import contextlib
import os
import threading
from pathlib import Path

from mesh.agents import AGENTS
from mesh.workspace import Workspace, watched
from scanner.errors import MeshError


def not_in_tree(workspace: Workspace, checkout: str) -> tuple[Path, ...]:
    """Return the folders of notes and state and the agents' own files, inside ``checkout``."""
    dialog = workspace.state.directory.at(checkout)
    folders = [f.path for f in watched.folders_of(dialog) if not f.is_checkout] if dialog else []
    folders += [
        *watched.shared_folders(workspace.home, workspace.settings),
        str(workspace.home.root),
    ]
    usual = [*watched.IN_CHECKOUT, *(name for a in AGENTS.values() for name in a.not_in_tree)]
    folders += [os.path.join(checkout, name) for name in usual]
    return tuple(Path(f) for f in dict.fromkeys(folders) if f.startswith(checkout + os.sep))


class Trees:
    """Hashes each checkout once. One that takes longer than ``patience`` is unknown for now."""

    def __init__(self, workspace: Workspace, patience: float | None = None) -> None:
        self._workspace = workspace
        self._patience = patience
        self._known: dict[str, str | None] = {}

    def of(self, checkout: str) -> str | None:
        if checkout not in self._known:
            self._known[checkout] = None
            name = f"tree of {checkout}"
            if not any(thread.name == name for thread in threading.enumerate()):
                arguments = (checkout, not_in_tree(self._workspace, checkout))
                worker = threading.Thread(target=self._hash, args=arguments, name=name, daemon=True)
                worker.start()
                worker.join(self._patience)
        return self._known[checkout]

    def _hash(self, checkout: str, exclude: tuple[Path, ...]) -> None:
        from verify.copy.tree import tree_id

        with contextlib.suppress(OSError, MeshError):
            cache = self._workspace.home.cache / "trees"
            self._known[checkout] = tree_id(Path(checkout), cache, os.environ, exclude=exclude)
