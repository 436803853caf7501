"""Take one turn of the worker for the contract that is named."""

import sys

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.workers.turn import Turn
from mesh.workspace import Workspace
from mesh.workspace.supervision import call_supervisor


def main() -> None:
    home = Home.locate()
    try:
        workspace = Workspace(home)
        contract = workspace.state.contract(sys.argv[1])
        assert contract
        turn = Turn(workspace, contract)
        with processes.registered(home, "worker"):
            turn.take()
        if not turn.was_stopped:
            call_supervisor(workspace)
    except Exception:
        log_failure(home, "worker")


if __name__ == "__main__":
    main()
