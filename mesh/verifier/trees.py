"""Today's tree of a checkout, for telling a current run from a stale one."""

import contextlib
import os
import threading
from pathlib import Path

from mesh.workspace import Workspace
from scanner.errors import MeshError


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
                arguments = (checkout, self._workspace.not_in_tree(checkout))
                worker = threading.Thread(target=self._hash, args=arguments, name=name, daemon=True)
                worker.start()
                worker.join(self._patience)
        return self._known[checkout]

    def _hash(self, checkout: str, exclude: tuple[Path, ...]) -> None:
        from verify.copy.tree import tree_id

        with contextlib.suppress(OSError, MeshError):
            cache = self._workspace.home.cache / "trees"
            self._known[checkout] = tree_id(Path(checkout), cache, os.environ, exclude=exclude)
