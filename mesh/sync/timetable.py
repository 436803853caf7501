"""When a sidecar starts a sync: every so often, and soon after there is news to send."""

import math
import subprocess
import time

from mesh.runtime import processes
from mesh.sync.remote import current_remote
from mesh.workspace import Workspace

_LEAST_SECONDS = 2.0


class Timetable:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._started = -math.inf
        self._sent: object = None
        self._process: subprocess.Popen[bytes] | None = None

    def keep(self) -> None:
        workspace, state = self._workspace, self._workspace.state
        remote = current_remote(workspace)
        if not remote or (self._process and self._process.poll() is None):
            return
        news = (remote, state.directory, len(state.messages), state.contract_revision)
        every = workspace.settings.sync.seconds
        wait = every if news == self._sent else min(every, _LEAST_SECONDS)
        if every and time.monotonic() - self._started >= wait:
            self._started, self._sent = time.monotonic(), news
            self._process = processes.spawn(workspace.home, "mesh.sync")
