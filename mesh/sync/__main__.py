"""Sync once, for a sidecar. `mesh status` shows what went wrong."""

import contextlib
import signal
import sys

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.sync.exchange import exchange
from mesh.sync.remote import current_remote
from mesh.workspace import Workspace
from scanner.errors import MeshError


def main() -> None:
    home = Home.locate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with processes.registered(home, "sync"), contextlib.suppress(MeshError):
            workspace = Workspace(home)
            if remote := current_remote(workspace):
                exchange(workspace, remote, thorough=False)
    except Exception:
        log_failure(home, "sync")


if __name__ == "__main__":
    main()
