"""Keep a `VectorIndex` in step with the text index, embedding only what no one has before."""

import heapq
from collections.abc import Collection

import numpy as np

from recall.encoder import Encoder, Vectors
from recall.index import TextIndex
from recall.scale import Scale
from recall.schema import Selection
from recall.search import Closeness
from recall.vector_cache import VectorCache
from recall.vectors import VectorIndex

# Small steps, so that a note written just now doesn't wait long for its turn.
_CHUNKS_AT_ONCE = 8
_NOTES_AT_ONCE = 200


class Embedding:
    """One thread calls `follow` and `embed`; any thread may call the rest."""

    def __init__(self, encoder: Encoder, scale: Scale, cache: VectorCache) -> None:
        self._encoder, self._scale, self._cache = encoder, scale, cache
        self._vectors = VectorIndex(scale.dimension)
        self._known: dict[int, float] = {}
        self._pending: dict[int, float] = {}
        self.version: int | None = None
        """The version of the text index that `waiting` speaks of."""

    @property
    def embedded(self) -> int:
        return len(self._vectors)

    def waiting(self, selection: Selection) -> int:
        return sum(map(selection.holds, list(self._pending)))

    def closeness(
        self, query: Vectors, selection: Selection, notes: list[int], nearest: int
    ) -> Closeness:
        cosines = self._vectors.cosines(query, selection, notes, nearest)
        return {note: self._scale.closeness(values).tolist() for note, values in cosines.items()}

    def follow(self, index: TextIndex, now: float) -> None:
        """Drop removed notes, and load the stored vectors of new ones."""
        if index.read(lambda snapshot: snapshot.version()) == self.version:
            return
        version, notes = index.read(lambda snapshot: (snapshot.version(), snapshot.modified()))
        gone = self._known.keys() - notes.keys()
        self._vectors.remove(gone)
        for note in gone:
            del self._known[note]
            self._pending.pop(note, None)
        new = list(notes.keys() - self._known.keys())
        for start in range(0, len(new), _NOTES_AT_ONCE):
            batch = {note: notes[note] for note in new[start : start + _NOTES_AT_ONCE]}
            self._pending |= batch
            self._known |= batch
            self._load(index, batch, now)
        self.version = version

    def embed(self, index: TextIndex, selection: Selection, now: float) -> bool:
        """Embed a few chunks of the newest selected notes, and say whether any were left."""
        eligible = filter(selection.holds, self._pending)
        notes = heapq.nlargest(_CHUNKS_AT_ONCE, eligible, key=self._pending.__getitem__)
        texts: dict[bytes, str] = {}
        lacking = self._load(index, notes, now)
        for note, keys in lacking.items():
            if len(texts) < _CHUNKS_AT_ONCE:
                chunks = index.read(lambda snapshot: snapshot.chunks(note))  # noqa: B023
                texts |= {key: chunk.text for chunk in chunks if (key := chunk.key) in keys}
        if batch := list(texts)[:_CHUNKS_AT_ONCE]:
            vectors = self._encoder.encode_passages([texts[key] for key in batch])
            stored = dict(zip(batch, map(bytes, vectors.astype("<f2")), strict=True))
            self._cache.put(self._encoder.identity, stored, now)
            self._load(index, lacking, now)
        return bool(notes)

    def _load(self, index: TextIndex, notes: Collection[int], now: float) -> dict[int, set[bytes]]:
        """Add the notes whose vectors are all stored, and return what the others lack."""
        keys = index.read(lambda snapshot: {note: snapshot.keys(note) for note in notes})
        wanted = (key for note_keys in keys.values() for key in note_keys)
        stored = self._cache.get(self._encoder.identity, wanted, now)
        vectors = {key: row for key, data in stored.items() if (row := self._row(data)) is not None}
        lacking = {note: set(keys[note]).difference(vectors) for note in notes}
        complete = [note for note in notes if not lacking[note]]
        self._vectors.add(
            {
                note: np.stack([vectors[key] for key in keys[note]])
                for note in complete
                if keys[note]
            }
        )
        for note in complete:
            del self._pending[note], lacking[note]
        return lacking

    def _row(self, data: bytes) -> Vectors | None:
        """Decode a stored vector, or return nothing if it is damaged.

        SQLite doesn't notice damage inside a value, but damaged bytes have no unit length.
        """
        if len(data) != 2 * self._scale.dimension:
            return None
        row = np.frombuffer(data, "<f2").astype(np.float32)
        return row if 0.98 < row @ row < 1.02 else None
