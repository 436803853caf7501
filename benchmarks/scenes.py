"""A scratch mesh in the state that weeks of use would leave."""

import json
import random
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import notes
from benchmarks.timing import seconds
from mesh.agents.claude import installer
from mesh.demo.stage import Client, Stage, write
from mesh.embedder import client as embedder
from mesh.embedder.light_model import LightModel
from mesh.embedder.prepare import prepared
from mesh.runtime.home import Home
from mesh.workspace import Workspace
from recall.encoder import Vectors
from recall.index import TextIndex
from recall.settings import RecallSettings
from recall.snapshot import Snapshot
from recall.vector_cache import VectorCache
from scanner.journal import records
from scanner.journal.records import Record

LEXICAL = 'recall.model = ""'


@contextmanager
def installed(*settings: str) -> Iterator[Stage]:
    root = Path(tempfile.mkdtemp(prefix="bench-"))
    stage = Stage(root)
    try:
        write(stage.home.config, "\n".join(settings))
        installer.install(stage.home)
        yield stage
    finally:
        stage.close()
        shutil.rmtree(root, ignore_errors=True)


def furnish(stage: Stage, count: int) -> None:
    """Give four projects ``count`` notes in all, and build the catalog."""
    projects = {name: stage.project(name) for name in notes.NAMES}
    notes.write_notes({name: stage.memory(path) for name, path in projects.items()}, count)
    for path in projects.values():
        stage.mesh("join", cwd=path)
    stage.mesh("status")


def lend_vectors(stage: Stage) -> None:
    """Embedding 70,000 chunks takes most of an hour, and an exact search costs the same on any.

    Each chunk gets the real vector of its note's topic, with noise, so prompts do find notes.
    """
    embedder.build(stage.home, replace(RecallSettings(), model=""))
    identity, topics = _topic_vectors(stage.home)
    noise, stored = np.random.default_rng(0), {}

    def collect(snapshot: Snapshot) -> None:
        for note in snapshot.notes(snapshot.modified()):
            keys = snapshot.keys(note.id)
            rows = topics[notes.topic_of(note.file)] + noise.normal(0, 0.008, (len(keys), 384))
            rows /= np.linalg.norm(rows, axis=1, keepdims=True)
            stored.update(zip(keys, map(bytes, rows.astype("<f2")), strict=True))

    with closing(TextIndex(stage.home.cache)) as index:
        index.read(collect)
    with closing(VectorCache(stage.home.cache)) as vectors:
        vectors.put(identity, stored, time.time())


def add_history(stage: Stage, sessions: int) -> None:
    """Journal past sessions of 20 records each: briefings, notes written, and runs."""
    stage.mesh("check", "--", "python -m pytest -q", cwd=stage.root / "api")
    workspace, chance = Workspace(stage.home), random.Random(0)
    files, run = workspace.catalog.files(), next(iter(workspace.state.evidence.runs.values()))
    past: list[Record] = []
    for number in range(sessions):
        session, dialog = f"past-{number}", chance.choice(workspace.dialogs).id
        past.append(records.ContextBegan(session))
        for file in chance.sample(files, 12):
            past.append(
                records.Shown(session=session, dialog=dialog, items={f"note:{file}": "0a1b"})
            )
        past += [records.ObservedRun(dialog, session, "pytest -q", None, ("tests",), True, "0")] * 4
        past += [records.Writer(chance.choice(files), None, dialog, session)] * 2
        past.append(records.RunMade(replace(run, id=f"run_{number}", key=str(number))))
    workspace.record(*past)


def timed_hook(client: Client, event: str, /, **fields: Any) -> tuple[float, str]:
    """Return how long the installed hook's process took, and what it printed."""
    common = {"session_id": client.session, "cwd": str(client.checkout)}
    payload = json.dumps({"hook_event_name": event, **common, **fields}).encode()
    argv, environ = client.hook_command(event)
    output: list[bytes] = []

    def run() -> None:
        done = subprocess.run(argv, env=environ, input=payload, capture_output=True, check=True)
        output.append(done.stdout)

    return seconds(run), output[0].decode()


def _topic_vectors(home: Home) -> tuple[str, Vectors]:
    model = LightModel(*prepared(home, "embedder", RecallSettings().model, lambda _: None))
    return model.identity, model.encode_passages([" ".join(t)[:400] for t in notes.topics()])
