"""The supervisor: it works while a granted project has something to do, then leaves."""

import signal
import sys
import time

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.supervisor.landings import Landings
from mesh.supervisor.staffing import Staffing
from mesh.workspace import Workspace
from mesh.workspace.supervision import ROLE, call_file, duty_file, revive_supervisor
from scanner.errors import Busy
from scanner.files import locked

_PAUSE_SECONDS = 0.2
_LONGEST_UNCHECKED_SECONDS = 1.0


def supervise(workspace: Workspace, started_from: str) -> None:
    home = workspace.home
    landings, staffing = Landings(home, started_from), Staffing(workspace)
    contract_revision = revision = -1
    looked = 0.0
    while not workspace.state.paused:
        was_called, state = call_file(home).exists(), workspace.state
        call_file(home).unlink(missing_ok=True)
        if was_called or state.contract_revision != contract_revision:
            contract_revision = state.contract_revision
            landings.look_again(workspace)
        landings.step()
        is_stale = time.monotonic() - looked > _LONGEST_UNCHECKED_SECONDS
        if was_called or is_stale or state.revision != revision:
            revision, looked = state.revision, time.monotonic()
            staffing.step()
        workspace.refresh()
        if not (landings.is_busy or staffing.is_busy or workspace.state.revision != revision):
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
