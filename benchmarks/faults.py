"""How long a prompt is held just after one of our processes was killed or stopped."""

import os
import signal

from benchmarks import scenes
from benchmarks.timing import heading, report
from mesh.demo.stage import Client
from mesh.embedder import client as embedder
from mesh.runtime import processes
from recall.settings import RecallSettings

PROMPT = "why does the export fail at night?"


def main() -> None:
    heading()
    with scenes.installed() as stage:
        scenes.furnish(stage, 1_000)
        scenes.lend_vectors(stage)
        web, api = stage.start(stage.root / "web"), stage.start(stage.root / "api")
        for blow in (signal.SIGKILL, signal.SIGSTOP):
            victims = (("sidecar", web), ("sidecar", api), ("embedder", None), ("model", None))
            held = [strike(role, client, blow, (api, web)) for role, client in victims * 2]
            report(f"Longest prompt after {blow.name}", max(held), "s", 2)


def strike(role: str, owner: Client | None, blow: int, clients: tuple[Client, ...]) -> float:
    home = clients[0].stage.home
    embedder.build(home, RecallSettings())
    for process in processes.running(home, role):
        if process.client_pid == (owner and owner.process.pid):
            os.kill(process.pid, blow)
    return max(scenes.timed_hook(c, "UserPromptSubmit", prompt=PROMPT)[0] for c in clients * 3)
