"""Recall as sidecars and commands see it. Imports neither numpy, FAISS nor torch."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mesh import __version__
from mesh.embedder import wait as waiting
from mesh.embedder.extra import why_no_model
from mesh.embedder.link import Link, launch
from mesh.embedder.meaning_request import MeaningRequest
from mesh.embedder.rerank_client import judge_for
from mesh.embedder.run_files import Report, read_report
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.settings.config import load_settings
from recall.hits import Found, Hit, Mode, Scope
from recall.index import TextIndex
from recall.query import text_to_encode
from recall.rerank import Judge
from recall.search import search as search_index
from recall.settings import RecallSettings
from recall.snapshot import Snapshot
from recall.triviality import is_trivial
from recall.vector_cache import VectorCache
from scanner.errors import MeshError

# A prompt's budget: for the embedder's answer, and meanwhile for new notes and for a lock.
_ANSWER_SECONDS = 0.35
_CATCH_UP_SECONDS = 0.15
_LOCK_SECONDS = 0.1
_COMMAND_SECONDS = 30.0
_ATTEMPTS = 3
_TEXTS_AT_ONCE = 32


@dataclass(frozen=True, slots=True)
class Status:
    mode: Mode
    reason: str | None
    """Why the mode is lexical."""
    indexed: int
    """How many notes have their vectors."""
    total: int
    failed: bool = False
    """Whether the model could not be loaded, which the person has to mend."""


def start(home: Home) -> None:
    """Have an embedder of this version running soon, if there is a model to run."""
    if not why_no_model(load_settings(home).recall):
        running = processes.running(home, "embedder")
        if outdated := [process for process in running if process.version != __version__]:
            processes.end(outdated, patience=0.1)
        if running == outdated:
            launch(home)


def search(
    home: Home,
    settings: RecallSettings,
    query: str,
    scope: Scope,
    k: int,
    *,
    wait: bool = False,
    boosts: Mapping[str, float] = {},
    progress: waiting.Progress | None = None,
    store: Path | None = None,
    for_prompt: bool = False,
) -> Found:
    """Return the best ``k`` notes: at once for a prompt, or with ``wait`` as good as they get.

    ``store`` is the folder of another catalog than the home's. With ``for_prompt`` there are no
    hits unless one can be injected.
    """
    room = settings.notes if settings.enabled and not is_trivial(query) else 0
    if not (room or wait):
        reason = why_no_model(settings)
        return Found([], "lexical" if reason else "hybrid", reason)
    job = _Search(home, settings, store or home.cache, query, scope, k, room, boosts, for_prompt)
    return job.patiently(progress or _silently) if wait else job.at_once()


@dataclass(frozen=True, slots=True)
class _Search:
    home: Home
    settings: RecallSettings
    store: Path
    query: str
    scope: Scope
    k: int
    room: int
    """How many of its hits a prompt would be given."""
    boosts: Mapping[str, float]
    for_prompt: bool

    def at_once(self) -> Found:
        reason = why_no_model(self.settings)
        try:
            with (
                contextlib.closing(TextIndex(self.store, _LOCK_SECONDS)) as index,
                contextlib.closing(self._ask(reason, _ANSWER_SECONDS)) as request,
            ):
                # With a model, asking has started the embedder, which indexes the rest.
                if not _hurry(index) and reason:
                    launch(self.home)
                return self._rank(index, request, None)
        except (MeshError, OSError) as error:
            return Found([], "lexical", f"the index can't be read: {error}")

    def patiently(self, progress: waiting.Progress) -> Found:
        home, settings = self.home, self.settings
        judge = judge_for(home, settings, self.query, progress)
        with contextlib.closing(TextIndex(self.store, _COMMAND_SECONDS)) as index:
            for _ in range(_ATTEMPTS):
                failure = _prepare(home, settings, self.store, index, self.scope, progress)
                with contextlib.closing(self._ask(failure, _COMMAND_SECONDS)) as request:
                    found = self._rank(index, request, None if failure else judge)
                if failure or found.mode == "hybrid":
                    break
        return found

    def _ask(self, reason: str | None, seconds: float) -> MeaningRequest:
        """Ask for the query's meaning, unless there is a ``reason`` not to."""
        request = MeaningRequest(reason)
        if not reason:
            request.send(self.home, self.settings.model, self.store, self.query, seconds)
        return request

    def _rank(self, index: TextIndex, request: MeaningRequest, judge: Judge | None) -> Found:
        def search_in(snapshot: Snapshot) -> list[Hit]:
            return search_index(
                snapshot,
                self.query,
                self.scope,
                self.k,
                room=self.room,
                meaning=request.closeness,
                boosts=self.boosts,
                conversation=request.conversation,
                judge=judge,
                for_prompt=self.for_prompt,
            )

        hits = index.read(search_in)
        if not self.room:
            hits = [_silenced(hit, self.settings) for hit in hits]
        mode: Mode = "lexical" if request.reason else "hybrid"
        return Found(hits, mode, request.reason, request.vector)


def build(
    home: Home,
    settings: RecallSettings,
    *,
    rebuild: bool = False,
    progress: waiting.Progress | None = None,
    store: Path | None = None,
) -> Status:
    """Index every note, and wait until that is done. ``rebuild`` trusts nothing stored."""
    store = store or home.cache
    with contextlib.closing(TextIndex(store)) as index:
        if rebuild:
            waiting.for_text(index, progress or _silently)
            with contextlib.closing(VectorCache(home.cache)) as cache:
                cache.forget(index.read(lambda snapshot: snapshot.all_keys()))
            index.clear()
        failure = _prepare(home, settings, store, index, Scope(None), progress)
        total = index.count()
    if failure:
        return Status("lexical", failure, 0, total, failed=not why_no_model(settings))
    return Status("hybrid", None, total, total)


def encode(home: Home, texts: Sequence[str], *, wait: bool) -> list[list[float]] | None:
    """Return a unit vector for each text, read as a prompt is, or nothing if there is no model."""
    if why_no_model(load_settings(home).recall) or (wait and waiting.for_model(home, _silently)):
        return None
    vectors: list[list[float]] = []
    step = _TEXTS_AT_ONCE if wait else len(texts) + 1
    for at in range(0, len(texts), step):
        request = {"ask": "encode", "texts": list(map(text_to_encode, texts[at : at + step]))}
        reply = Link(home, None, _COMMAND_SECONDS if wait else _ANSWER_SECONDS, request).reply()
        if "vectors" not in reply:
            return None
        vectors += reply["vectors"]
    return vectors


def status(home: Home, settings: RecallSettings) -> Status:
    """Say what a prompt would get now. Starts nothing."""
    with contextlib.closing(TextIndex(home.cache, _LOCK_SECONDS)) as index:
        total = index.count()
    if reason := why_no_model(settings):
        return Status("lexical", reason, 0, total)
    report = read_report(home)
    if report.model != settings.model:
        report = Report(settings.model, "the model is loading")
    reason = report.reason
    if not report.failed and not processes.running(home, "embedder"):
        reason = "the embedder isn't running; it starts with the next prompt"
    indexed = min(report.embedded, total)
    return Status("lexical" if reason else "hybrid", reason, indexed, total, report.failed)


def _prepare(
    home: Home,
    settings: RecallSettings,
    store: Path,
    index: TextIndex,
    scope: Scope,
    progress: waiting.Progress | None,
) -> str | None:
    """Wait until ``scope`` is indexed, and return the reason if that is by words only."""
    if reason := why_no_model(settings):
        waiting.for_text(index, progress or _silently)
        return reason
    return waiting.for_vectors(home, settings.model, store, index, scope, progress or _silently)


def _silenced(hit: Hit, settings: RecallSettings) -> Hit:
    is_on = settings.enabled and settings.notes
    quiet = "the prompt has no subject" if is_on else "recall.enabled or recall.notes turns it off"
    return replace(hit, why={**hit.why, "quiet": quiet})


def _hurry(index: TextIndex) -> bool:
    """Index what a prompt has time for, and say whether that was all.

    An index that can't be written just now can still be searched.
    """
    try:
        return index.hurry(_CATCH_UP_SECONDS)
    except MeshError:
        return False


def _silently(_: str) -> None:
    pass
