"""Ten sessions at work for 20 minutes. Nothing but the journal may keep growing."""

import random
import time
from pathlib import Path

import psutil

from benchmarks import notes, scenes
from mesh.demo.stage import Client, Stage, write
from mesh.runtime import processes

MINUTES = 20
COMMAND = "python -m pytest -q"
COLUMNS = (
    *("Minute", "Turns", "Largest sidecar", "Embedder and model"),
    *("Descriptors", "Threads", "Logs", "Copies", "Journal"),
)


def main() -> None:
    with scenes.installed() as stage:
        projects = [stage.project(f"part{number}") for number in range(10)]
        for project in projects:
            stage.mesh("trust", cwd=project)
        clients, chance = list(map(stage.start, projects)), random.Random(0)
        print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
        began, turns, prompts = time.monotonic(), 0, notes.prompts()
        for minute in (2, *range(5, MINUTES + 1, 5)):
            while time.monotonic() - began < minute * 60:
                take_turn(*chance.sample(clients, 2), next(prompts), turns)
                turns += 1
                time.sleep(0.5)
            print(f"| {minute} | {turns:,} | {' | '.join(readings(stage))} |")
        still_open = stage.mesh("contract", "list", "--json").json["contracts"]
        failures = sum(
            log.read_bytes().count(b"Traceback") for log in stage.home.logs.glob("*.log")
        )
        print(f"\n{len(still_open)} contracts are left open, and {failures} failures were logged.")


def take_turn(client: Client, other: Client, prompt: str, number: int) -> None:
    """A prompt, an edit and a note; every tenth time also a contract closed by its check."""
    client.prompt(prompt)
    client.write("test_it.py", f"def test_it():\n    assert {number} >= 0\n")
    client.bash("git status --short")
    write(client.memory / f"note_{number % 30}.md", notes.note(number * 50 + 1, "api"))
    if number % 10 == 0:
        terms = ("--to", client.checkout.name, "--due", "1h", "--check", COMMAND, "tests")
        asked = other.mesh("contract", "new", *terms, "--json").json["contract"]["id"]
        client.write("turn.py", f"LATEST = {number}\n")
        client.mesh("contract", "done", asked)
    client.stop()
    if number % 25 == 0:
        client.hook("SessionStart", source="compact")


def readings(stage: Stage) -> list[str]:
    home = stage.home
    sidecars, recall = (
        [psutil.Process(p.pid) for p in processes.running(home) if p.role in roles]
        for roles in (("sidecar",), ("embedder", "model"))
    )
    return [
        f"{max(p.memory_info().rss for p in sidecars) / 1e6:.1f} MB",
        f"{sum(p.memory_info().rss for p in recall) / 1e6:.0f} MB",
        str(sum(p.num_fds() for p in sidecars + recall)),
        str(sum(p.num_threads() for p in sidecars + recall)),
        size(home.logs),
        str(len(list(home.cache.glob("copies/*")))),
        size(home.journal),
    ]


def size(folder: Path) -> str:
    return f"{sum(file.stat().st_size for file in folder.rglob('*')) / 1e3:,.0f} KB"
