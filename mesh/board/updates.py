"""Follow the mesh from a thread of its own, so that no key waits for the disk."""

import threading
import time
from collections.abc import Callable
from datetime import datetime, timedelta

from mesh.board.rows import Snapshot, take_snapshot
from mesh.reconcile import reconcile
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.sessions import live_sessions
from mesh.runtime.upgrades import require_current
from mesh.workspace import Workspace, now
from scanner.errors import MeshError

RESTART = "Restart the board."

_LOOK_SECONDS = 0.5
_RESURVEY_SECONDS = 5.0
_REST_PER_SECOND_OF_WORK = 20


class Follower(threading.Thread):
    """Hands ``deliver`` each new snapshot, or the reason why there is none."""

    def __init__(self, home: Home, deliver: Callable[[Snapshot | str], object]) -> None:
        super().__init__(name="board", daemon=True)
        self._home, self._deliver = home, deliver
        self._nudged = threading.Event()
        self._is_wanted = True
        self._settled: tuple[object, datetime] | None = None

    def nudge(self) -> None:
        self._nudged.set()

    def stop(self) -> None:
        self._is_wanted = False
        self.nudge()

    def run(self) -> None:
        workspace, last = None, None
        while self._is_wanted:
            self._nudged.clear()
            began = time.thread_time()
            try:
                workspace = workspace or Workspace(self._home, patience=3)
                news: Snapshot | str | None = self._look(workspace)
            except Exception as error:
                if not isinstance(error, MeshError | OSError) and str(error) != last:
                    log_failure(self._home, "board")
                news, self._settled = str(error), None
            if news and news != last:
                self._deliver(last := news)
            rest = (time.thread_time() - began) * _REST_PER_SECOND_OF_WORK
            self._nudged.wait(min(max(rest, _LOOK_SECONDS), 4 * _LOOK_SECONDS))
        if workspace:
            workspace.catalog.close()

    def _look(self, workspace: Workspace) -> Snapshot | None:
        require_current(RESTART)
        workspace.refresh()
        workspace.scan()
        reconcile(workspace, now())
        sessions = {(s.client, s.dialog, s.busy) for s in live_sessions(self._home)}
        world = (workspace.state, workspace.state.revision, workspace.catalog.cursor(), sessions)
        moment = now()
        if self._settled and self._settled[0] == world and moment < self._settled[1]:
            return None
        snapshot = take_snapshot(workspace, moment)
        # An edit to a checkout makes its verdicts stale, and nothing tells us of one.
        rest = max(
            timedelta(seconds=_RESURVEY_SECONDS), (now() - moment) * _REST_PER_SECOND_OF_WORK
        )
        self._settled = (world, min(moment + rest, snapshot.next_deadline or moment + rest))
        return snapshot
