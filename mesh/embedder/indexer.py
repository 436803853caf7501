"""The embedder's background thread: bring each store's text index and vectors up to date."""

import os
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from mesh.embedder.child import Child, Unavailable
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from recall.embedding import Embedding
from recall.hits import Scope
from recall.index import TextIndex
from recall.prompt_scale import PromptScale
from recall.schema import Selection
from recall.vector_cache import VectorCache

_POLL_SECONDS = 0.25
_AFTER_FAILURE_SECONDS = 5.0
_KEPT_SECONDS = 60.0
_PRUNE_SECONDS = 86400.0
_NICENESS = 10


@dataclass(slots=True)
class Store:
    index: TextIndex
    embedding: Embedding | None = None
    asked: float = 0.0
    awaited: Selection | None = None
    """What a command is waiting for."""


class Indexer:
    def __init__(self, home: Home, child: Child | None) -> None:
        self._home, self._child = home, child
        self._cache = VectorCache(home.cache)
        self._stores = {home.cache: Store(TextIndex(home.cache))}
        self._identity = ""
        self._pruned: float | None = None
        self.scale: PromptScale | None = None
        self.wake = threading.Event()
        self.live: frozenset[str] = frozenset()
        """The folders of projects that have a session."""
        self.reading = True
        """Whether a text index is behind its catalog."""
        self.failure: str | None = None

    @property
    def embedded(self) -> int | None:
        embedding = self._stores[self._home.cache].embedding
        return embedding.embedded if embedding and embedding.version is not None else None

    def store(self, path: Path) -> Store:
        store = self._stores.get(path) or self._stores.setdefault(path, Store(TextIndex(path)))
        store.asked = time.monotonic()
        return store

    def run(self) -> None:
        if sys.platform == "linux":
            os.nice(_NICENESS)
        while True:
            self.wake.clear()
            try:
                busy, self.failure = self._step(), None
            except Unavailable:
                busy = False
            except Exception as error:
                log_failure(self._home, "embedder")
                self.reading, self.failure = False, f"indexing failed: {error}"
                time.sleep(_AFTER_FAILURE_SECONDS)
                continue
            if not busy:
                self.wake.wait(_POLL_SECONDS)

    def _step(self) -> bool:
        for path, store in list(self._stores.items()):
            if path != self._home.cache and time.monotonic() - store.asked > _KEPT_SECONDS:
                self._stores.pop(path).index.close()
        stores = sorted(self._stores.copy().values(), key=lambda store: store.awaited is None)
        self.reading = any(store.index.advance() for store in stores)
        if self._child is None or not self._child.identity:
            return self.reading
        embeddings = [self._followed(store, self._child) for store in stores]
        if self.reading:
            return True
        if self._pruned is None or time.monotonic() - self._pruned > _PRUNE_SECONDS:
            self._cache.prune(time.time())
            self._pruned = time.monotonic()
        return any(map(self._embed, stores, embeddings))

    def _followed(self, store: Store, child: Child) -> Embedding:
        if self.scale is None or self._identity != child.identity:
            self.scale, self._identity = PromptScale.of(child), child.identity
            for other in list(self._stores.values()):
                other.embedding = None
        store.embedding = store.embedding or Embedding(child, self.scale.notes, self._cache)
        store.embedding.follow(store.index, time.time())
        return store.embedding

    def _embed(self, store: Store, embedding: Embedding) -> bool:
        everything = Selection(None)
        if not embedding.waiting(everything):
            store.awaited = None
            return False
        live = store.index.read(lambda snapshot: snapshot.select(Scope(self.live)))
        in_turn = (store.awaited or live, live, everything)
        return any(embedding.embed(store.index, selection, time.time()) for selection in in_turn)
