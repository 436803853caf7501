"""One sidecar watches for all; the others wait to take over."""

import contextlib
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from mesh.runtime import processes, sockets
from mesh.sidecar.watch_files import SOCKET
from mesh.workspace import Workspace
from scanner.errors import Busy
from scanner.files import locked

if TYPE_CHECKING:
    from mesh.sidecar.watcher import Watcher

_FIRST_WAIT_SECONDS = 0.8
_WAIT_SECONDS = 0.3


class Leader:
    def __init__(self, workspace: Workspace, on_change: Callable[[], None]) -> None:
        self._workspace, self._on_change = workspace, on_change
        self._lock = contextlib.ExitStack()
        self._watcher: Watcher | None = None
        self._wait = _FIRST_WAIT_SECONDS

    def hold(self) -> bool:
        """Take the watch if it is free, and say whether it is ours."""
        workspace = self._workspace
        if self._watcher:
            self._watcher.follow((workspace.settings, workspace.dialogs))
            return True
        try:
            with contextlib.ExitStack() as lock:
                lock.enter_context(locked(workspace.home.run / "watch.lock", timeout=0))
                # Only the holder pays for watchdog and the parsers.
                from mesh.sidecar.watcher import Watcher

                world = (workspace.settings, workspace.dialogs)
                self._watcher = Watcher(workspace.home, world, self._on_change)
                self._watcher.start()
                self._lock = lock.pop_all()
        except Busy:
            return False
        return True

    def catch_up(self) -> None:
        """Have the watcher take in what was written up to now, but don't wait long for it."""
        wait, self._wait = self._wait, _WAIT_SECONDS
        if not self.hold() and self._ask(wait):
            return
        if not self._watcher:
            # The holder is starting, dead or frozen.
            processes.end_frozen(self._workspace.home)
            time.sleep(0.05)
            self.hold()
        self._ask(wait)

    def _ask(self, timeout: float) -> bool:
        try:
            with sockets.connect(self._workspace.home.run / SOCKET, timeout) as connection:
                return connection.recv(1) == b"k"
        except OSError:
            return False
