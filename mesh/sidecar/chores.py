"""What needs doing once for all sessions. The sidecar that holds the watch lock does it."""

import contextlib
import time
from datetime import datetime

from mesh.merging.survey import BranchWatch, start_survey
from mesh.runtime import processes
from mesh.runtime.sessions import clear_dead_sessions
from mesh.sidecar.ended_sessions import free_contracts_of
from mesh.sidecar.notify import notify
from mesh.sidecar.restart import revive_sidecars
from mesh.sync.timetable import Timetable
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from mesh.workspace.snapshots import sweep_snapshots
from mesh.workspace.supervision import call_supervisor, revive_supervisor

_TIDY_SECONDS = 30.0
_START_SECONDS = 3.0
_EDIT_MARKER_SECONDS = 86400


class Chores:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tidied = self._looked = -_TIDY_SECONDS
        self._revision = -1
        self._news: object = None
        self._timetable = Timetable(workspace)
        self._branches = BranchWatch(workspace)

    def do(self, now: datetime) -> None:
        workspace, clock = self._workspace, time.monotonic()
        if clock - self._tidied > _TIDY_SECONDS:
            self._tidied = clock
            _tidy(workspace, now)
        is_stale = (
            workspace.state.revision != self._revision or clock - self._looked > _START_SECONDS
        )
        if is_stale and not workspace.state.paused:
            self._revision, self._looked = workspace.state.revision, clock
            revive_sidecars(workspace.home)
            start_verifier(workspace)
            notify(workspace, now)
            self._timetable.keep()
            state = workspace.state
            news = (state.contract_revision, len(state.messages), len(state.merges.landings))
            if self._branches.look() or news != self._news:
                self._news = news
                call_supervisor(workspace)
            else:
                revive_supervisor(workspace)
            start_survey(workspace.home)


def _tidy(workspace: Workspace, now: datetime) -> None:
    processes.end_frozen(workspace.home)
    processes.clear_hidden(workspace.home)
    for session in clear_dead_sessions(workspace.home):
        free_contracts_of(workspace, session)
    with contextlib.suppress(OSError):
        sweep_snapshots(workspace, now)
    for marker in workspace.home.run.glob("edits/*"):
        with contextlib.suppress(OSError):
            if now.timestamp() - marker.stat().st_mtime > _EDIT_MARKER_SECONDS:
                marker.unlink()
