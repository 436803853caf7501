"""Run an installed hook as its agent would, in a scratch home, and look at the answer."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from mesh.agents.agent import Agent
from mesh.briefing.budget import OPENING
from mesh.client.mesh_hook import FOLDER_VARIABLES
from mesh.runtime import processes
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from scanner.files import write_atomically
from scanner.text.quote import one_line

_SECONDS = 30
_ATTEMPTS = 3
_FIX = "Run `mesh install` again. If that doesn't help, reinstall with another Python."


def fire_hook(agent: Agent, argv: list[str]) -> Finding:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        home = Home(folder / "mesh", dict.fromkeys(FOLDER_VARIABLES, str(folder / "agent")))
        write_atomically(home.create().config, "recall.enabled = false\n")
        try:
            # On a busy machine, the first hook may give up before its sidecar is there.
            works = any(_answers(agent, argv, home, folder, n) for n in range(_ATTEMPTS))
        finally:
            processes.end_all(home)
        if works:
            return Finding("hooks", "ok", f"a hook of {agent.title}'s was fired, and answered")
        cause = _last_logged(home) or "it printed no briefing"
        return Finding("hooks", "problem", f"a hook of {agent.title}'s failed: {cause}", _FIX)


def _answers(agent: Agent, argv: list[str], home: Home, folder: Path, number: int) -> bool:
    event = agent.start_payload(f"doctor-{number}", folder)
    environ = processes.environment(home)
    environ.pop("MESH_OFF", None)
    try:
        done = subprocess.run(
            argv,
            input=json.dumps(event).encode(),
            cwd=folder,
            env=environ,
            capture_output=True,
            timeout=_SECONDS,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    is_briefed = OPENING.splitlines()[0] in os.fsdecode(done.stdout)
    return is_briefed and bool(processes.running(home, "sidecar"))


def _last_logged(home: Home) -> str:
    logs = sorted(home.logs.glob("*.log"), key=lambda log: log.name == "sidecar.log")
    lines = [line for log in logs for line in log.read_text("utf-8", "replace").splitlines()]
    return one_line(lines[-1], 300) if lines else ""
