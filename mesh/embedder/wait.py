"""A command's wait for the text index, the model and the vectors."""

import time
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path

from mesh.embedder.link import Link, Message
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall.hits import Scope
from recall.index import TextIndex
from recall.snapshot import Snapshot

Progress = Callable[[str], None]

_POLL_SECONDS = 0.1
_ANSWER_SECONDS = 5.0
_ABSENT_SECONDS = 30.0


def for_text(index: TextIndex, progress: Progress) -> None:
    while index.advance():
        if backlog := index.backlog():
            progress(f"indexing words: {backlog:,} notes to go")


def for_model(home: Home, progress: Progress) -> str | None:
    """Return why the model will not come, or nothing once it is there."""
    return _poll(home, None, dict, progress)


def for_vectors(
    home: Home, model: str, store: Path, index: TextIndex, scope: Scope, progress: Progress
) -> str | None:
    """Return why ``scope`` will not get its vectors, or nothing once it has them."""

    def describe(snapshot: Snapshot) -> Message:
        selection = astuple(snapshot.select(scope))
        return {"store": str(store), "selection": selection, "version": snapshot.version()}

    def request() -> Message:
        for_text(index, progress)
        return index.read(describe)

    return _poll(home, model, request, progress)


def _poll(
    home: Home, model: str | None, request: Callable[[], Message], progress: Progress
) -> str | None:
    heard = None
    while True:
        reply = Link(home, model, _ANSWER_SECONDS, request() | {"ask": "progress"}).reply()
        if "failure" in reply:
            return str(reply["failure"])
        if not reply.get("reason") and reply["waiting"] == 0:
            return None
        if heard is None or "absent" not in reply:
            heard = time.monotonic()
        elif time.monotonic() - heard > _ABSENT_SECONDS:
            return f"the embedder won't start. See {home.logs / 'embedder.log'}"
        progress(reply.get("reason") or f"embedding: {reply['waiting']:,} notes to go")
        processes.end_frozen(home)
        time.sleep(_POLL_SECONDS)
