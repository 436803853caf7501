"""Run the sidecar of the client that is named, for as long as that client lives."""

import os
import signal
import sys
import threading
import time

import mesh
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.sessions import clear_session, pid_of, read_session

_HEARTBEAT_SECONDS = 2.0
_BEATS_TO_REINSTALL = 2


def guard(home: Home, client: str) -> None:
    """Leave when the client ends, and restart when the package is upgraded.

    The client sends no SessionEnd after SIGKILL, so watch the process itself.
    """
    pid = pid_of(client)
    started, installed = processes.start_time(pid), _installation()
    latest, beats = installed, 0
    while started is not None and processes.is_alive(pid, started):
        time.sleep(_HEARTBEAT_SECONDS)
        # An installer removes the old files first, then writes the new ones one by one.
        current = _installation()
        latest, beats = current, beats + 1 if current == latest else 0
        if current is None and beats >= _BEATS_TO_REINSTALL:
            leave(home)
        if current not in (None, installed) and beats:
            # The lock that makes us the one sidecar is inherited across exec.
            os.execv(sys.executable, processes.command("mesh.sidecar", client))
    session = read_session(home, client)
    clear_session(home, client)
    try:
        if session and session.busy:
            from mesh.sidecar.ended_sessions import free_contracts_of
            from mesh.workspace import Workspace

            free_contracts_of(Workspace(home), session)
    finally:
        leave(home)


def leave(home: Home) -> None:
    try:
        processes.unregister(home)
    finally:
        os._exit(0)


def _installation() -> tuple[int, int] | None:
    try:
        status = os.stat(mesh.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def main() -> None:
    home, client = Home.locate(), sys.argv[1]
    signal.signal(signal.SIGTERM, lambda *_: leave(home))
    threading.Thread(target=guard, args=(home, client), name="guard", daemon=True).start()
    try:
        from mesh.agents import repair_installs
        from mesh.sidecar.hook_server import Sidecar

        repair_installs(home)
        os.chdir(home.create().run)
        Sidecar(home, client).serve()
    except Exception:
        log_failure(home, "sidecar")
    leave(home)


if __name__ == "__main__":
    main()
