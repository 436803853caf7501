"""Today's tree of a checkout, for telling a current run from a stale one."""

import contextlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

from mesh.runtime.logs import log
from mesh.workspace import Workspace
from scanner.errors import MeshError

_LONGEST_WAIT_SECONDS = 6.0


class Trees:
    """Hashes each checkout once. One that takes longer than ``patience`` is unknown for now."""

    def __init__(
        self,
        workspace: Workspace,
        patience: float | None = None,
        ask_for_time: Callable[[], None] | None = None,
    ) -> None:
        self._workspace = workspace
        self._patience = patience
        self._ask_for_time = ask_for_time
        self._known: dict[str, str | None] = {}

    def of(self, checkout: str) -> str | None:
        if checkout not in self._known:
            self._known[checkout] = None
            if not any(thread.name == f"tree of {checkout}" for thread in threading.enumerate()):
                self._start(checkout).join(self._patience)
        return self._known[checkout]

    def needed_for(self, what: str, checkout: str) -> str | None:
        """Wait longer than usual, and log it if even that isn't enough."""
        if self._known.get(checkout) is None:
            self._known[checkout] = None
            worker = self._start(checkout)
            worker.join(self._patience)
            if worker.is_alive() and self._ask_for_time:
                self._ask_for_time()
                worker.join(_LONGEST_WAIT_SECONDS)
        if self._known[checkout] is None:
            log(self._workspace.home, "skipped", f"{what}: {checkout} wasn't read in time")
        return self._known[checkout]

    def _start(self, checkout: str) -> threading.Thread:
        arguments, name = (checkout, self._workspace.not_in_tree(checkout)), f"tree of {checkout}"
        worker = threading.Thread(target=self._hash, args=arguments, name=name, daemon=True)
        worker.start()
        return worker

    def _hash(self, checkout: str, exclude: tuple[Path, ...]) -> None:
        from verify.files.tree import tree_id

        with contextlib.suppress(OSError, MeshError):
            cache = self._workspace.home.cache / "trees"
            self._known[checkout] = tree_id(Path(checkout), cache, os.environ, exclude=exclude)
