"""How soon a note reaches its receiver: one at a time, a thousand at once, and by meaning."""

import os
import re
import statistics
import time
from functools import partial

from benchmarks import notes, scenes
from benchmarks.timing import heading, report
from mesh.agents.claude.memory_folders import memory_folder
from mesh.demo.stage import Client, Stage, wait_for, write
from mesh.embedder import client as embedder
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from recall.hits import Scope
from recall.settings import RecallSettings

MANY_WAKES = "delivery.wakes_per_hour = 1000"


def main() -> None:
    heading()
    with scenes.installed(scenes.LEXICAL, MANY_WAKES) as stage:
        scenes.furnish(stage, 10_000)
        embedder.build(stage.home, RecallSettings(model=""))
        to_the_sidecar(stage)
        if binary := os.environ.get("MESH_TEST_CLAUDE"):
            to_the_model(stage, binary)
    with scenes.installed(scenes.LEXICAL) as stage:
        in_a_burst(stage)
    with scenes.installed() as stage:
        by_meaning(stage)


def ask(stage: Stage, name: str, receiver: str, body: str = "") -> None:
    memory = memory_folder(stage.claude, str(stage.root / "web"))
    write(memory / f"{name}.md", f"---\n{notes.contract(name, 'web', receiver)}---\n{body}")


def to_the_sidecar(stage: Stage) -> None:
    """A sidecar rings its client's bell once it has the mail."""
    stage.start(stage.root / "web")
    api, times = stage.start(stage.root / "api"), []
    bell = stage.home.run / f"bell-{api.process.pid}"
    for number in range(30):
        api.prompt()
        time.sleep(0.3)
        bell.unlink(missing_ok=True)
        began = time.time()
        ask(stage, f"cnt_one{number}", "api")
        wait_for(bell.exists, "the bell")
        times.append(1000 * (bell.stat().st_mtime - began))
    aside = f"median {statistics.median(times):.0f}"
    report("From a note to its receiver's sidecar: slowest of 30", max(times), "ms", 200, aside)


def to_the_model(stage: Stage, binary: str) -> None:
    from tests.e2e.claude import Claude

    claude, times = Claude(binary, stage), []
    try:
        terminal = claude.terminal(stage.project("idle"))
        for number in range(10):
            wait_for(
                lambda: [s for s in live_sessions(stage.home) if s.attended and not s.busy], "rest"
            )
            time.sleep(2)
            began = time.monotonic()
            ask(stage, f"cnt_wake{number}", "idle")
            terminal.wait_to_hear(f"cnt_wake{number}")
            times.append(time.monotonic() - began)
    finally:
        claude.close()
    aside = f"median {statistics.median(times):.2f}"
    report("From a note to an idle real client's request: slowest of 10", max(times), "s", 2, aside)


def in_a_burst(stage: Stage) -> None:
    """Each sidecar publishes how much it has unread, so none need be asked."""
    stage.start(stage.project("web"))
    clients = [stage.start(stage.project(f"part{number}")) for number in range(40)]
    bodies = [notes.note(number, "web").rpartition("---\n")[2] for number in range(1000)]
    time.sleep(3)
    for number, body in enumerate(bodies):
        ask(stage, f"cnt_burst{number}", f"part{number % 40}", body)
    began = time.monotonic()
    for client in clients:
        wait_for(partial(has_all, client), "25 contracts each")
    report("40 sessions, 1,000 notes at once: all delivered", time.monotonic() - began, "s", 2)
    heard = {name for c in clients for _ in range(4) for name in re.findall(r"cnt_\w+", c.prompt())}
    report("The same: never shown", 1000 - len(heard), "", 0)
    lines = sum(len(log.read_bytes().splitlines()) for log in stage.home.logs.glob("*.log"))
    report("The same: lines in the error logs", lines, "", 0)
    report("The same: sidecars lost", 41 - len(processes.running(stage.home, "sidecar")), "", 0)


def has_all(client: Client) -> bool:
    return b"owes 25" in (client.stage.home.run / f"status-{client.process.pid}").read_bytes()


def by_meaning(stage: Stage) -> None:
    """The query shares no word with any note, so only a note with vectors can be a hit."""
    api, times = stage.start(stage.project("api")), []
    embedder.build(stage.home, RecallSettings())
    search = partial(embedder.search, stage.home, RecallSettings(), "πού χάλασε", Scope(None), 20)
    for number in range(10):
        began = time.monotonic()
        file = str(write(api.memory / f"note_{number}.md", notes.note(number + 1, "api")))
        while file not in {hit.file for hit in search().hits}:
            time.sleep(0.1)
        times.append(time.monotonic() - began)
    aside = f"median {statistics.median(times):.2f}"
    report("From a new note to a hit by meaning: slowest of 10", max(times), "s", 2, aside)
