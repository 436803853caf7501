"""The supervisor: it works while a granted project has something to do, then leaves."""

import signal
import sys
import time

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.supervisor.landings import Landings
from mesh.workspace import Workspace
from mesh.workspace.supervision import ROLE, call_file, duty_file, revive_supervisor
from scanner.errors import Busy
from scanner.files import locked

_PAUSE_SECONDS = 0.2


def supervise(workspace: Workspace, started_from: str) -> None:
    home = workspace.home
    landings, revision = Landings(home, started_from), -1
    while not workspace.state.paused:
        was_called = call_file(home).exists()
        call_file(home).unlink(missing_ok=True)
        workspace.refresh()
        if was_called or workspace.state.contract_revision != revision:
            revision = workspace.state.contract_revision
            landings.look_again(workspace)
        landings.step()
        if not landings.is_busy:
            duty_file(home).unlink(missing_ok=True)
            return
        time.sleep(_PAUSE_SECONDS)


def main() -> None:
    home = Home.locate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with locked(home.run / "supervisor.lock", timeout=1), processes.registered(home, ROLE):
            duty_file(home).touch()
            workspace = Workspace(home)
            supervise(workspace, started_from="".join(sys.argv[1:]))
        # A call may have come while we were leaving.
        revive_supervisor(workspace)
    except Busy:
        pass
    except Exception:
        duty_file(home).unlink(missing_ok=True)
        log_failure(home, ROLE)
