"""``mesh ps`` and ``mesh stop``."""

import contextlib
from typing import Any

import psutil

from mesh.cli.terminal import AsJson, emit, open_workspace, say, table
from mesh.dialogs.caller import identify
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.sessions import find_session


def ps(as_json: AsJson = False) -> None:
    """List our processes.

    Example: mesh ps
    """
    workspace = open_workspace(scan=False)
    viewer = identify(workspace).viewer(workspace)
    rows: list[dict[str, Any]] = []
    for process in processes.running(workspace.home):
        session = find_session(workspace.home, process.session)
        dialog = workspace.state.directory.get(session.dialog if session else process.dialog)
        if dialog and not viewer.sees(dialog):
            continue
        with contextlib.suppress(psutil.Error):
            rows.append(
                {
                    "role": process.role,
                    "pid": process.pid,
                    "dialog": dialog and dialog.name,
                    "client_pid": process.client_pid,
                    "rss": psutil.Process(process.pid).memory_info().rss,
                }
            )
    if as_json:
        emit({"processes": rows})
        return
    lines = [[r["role"], str(r["pid"]), r["dialog"] or "", f"{r['rss'] >> 20} MB"] for r in rows]
    table(lines or [["None of our processes is running."]])


def stop(as_json: AsJson = False) -> None:
    """End our processes and workers. A session's next hook starts its sidecar again.

    Example: mesh stop
    """
    stopped = processes.end_all(Home.locate())
    emit({"stopped": stopped}) if as_json else say(f"Stopped {stopped} processes.")
