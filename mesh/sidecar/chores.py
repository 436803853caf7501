"""What needs doing once for all sessions. The sidecar that holds the watch lock does it."""

import contextlib
import os
import subprocess
import time
from datetime import datetime

from mesh.runtime import processes
from mesh.runtime.logs import log
from mesh.runtime.sessions import clear_dead_sessions
from mesh.sidecar.restart import revive_sidecars
from mesh.sync.timetable import Timetable
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from mesh.workspace.snapshots import sweep_snapshots
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.model import Contract
from scanner.journal import records
from scanner.text.quote import one_line

_TIDY_SECONDS = 30.0
_START_SECONDS = 3.0
_EDIT_MARKER_SECONDS = 86400


class Chores:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._tidied = self._looked = -_TIDY_SECONDS
        self._revision = -1
        self._timetable = Timetable(workspace)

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
            notify_overdue(workspace, now)
            self._timetable.keep()


def notify_overdue(workspace: Workspace, now: datetime) -> None:
    """Run the person's notify command once for each deadline that has passed."""
    command, state = workspace.settings.delivery.notify, workspace.state
    if not command:
        return
    told = state.deliveries.notified
    for contract in list(state.contracts.values()):
        is_news = contract.is_overdue(now) and (contract.key, str(contract.deadline)) not in told
        is_news = is_news and not contract.involves(state.forgotten)
        if is_news and not state.deliveries.is_silenced(contract.id, None, now):
            deadline = str(contract.deadline)
            workspace.record(records.OverdueNotified(contract.key, deadline))
            _run(workspace, [os.path.expanduser(command[0]), *command[1:], _message(contract, now)])


def _message(contract: Contract, now: datetime) -> str:
    parties, late = (
        f"{contract.giver} → {contract.receiver}",
        describe_deadline(contract.deadline, now),
    )
    return one_line(
        f"Dialog Mesh: {contract.id} ({parties}) is {late}: {contract.deliverable}", 300
    )


def _run(workspace: Workspace, argv: list[str]) -> None:
    try:
        subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        log(workspace.home, "sidecar", f"can't run delivery.notify: {error}")


def _tidy(workspace: Workspace, now: datetime) -> None:
    processes.end_frozen(workspace.home)
    clear_dead_sessions(workspace.home)
    with contextlib.suppress(OSError):
        sweep_snapshots(workspace, now)
    for marker in workspace.home.run.glob("edits/*"):
        with contextlib.suppress(OSError):
            if now.timestamp() - marker.stat().st_mtime > _EDIT_MARKER_SECONDS:
                marker.unlink()
