"""The chunks' vectors in memory, searched by FAISS within a scope."""

import threading
from collections.abc import Iterable

import faiss
import numpy as np
from numpy.typing import NDArray

from recall.encoder import Vectors
from recall.schema import FOLDER_MASK, Selection

_GONE = -1
_CHUNKS_PER_NOTE = 6


class VectorIndex:
    """An exact search over half-precision rows. Safe to share between threads.

    A graph index would be faster on a whole large store, but most searches are confined to a
    small part of it, where a graph loses its way.
    """

    def __init__(self, dimension: int) -> None:
        self._lock = threading.Lock()
        self._rows = faiss.IndexScalarQuantizer(
            dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self._owners: NDArray[np.int64] = np.empty(0, np.int64)
        self._spans: dict[int, tuple[int, int]] = {}

    def __len__(self) -> int:
        return len(self._spans)

    def add(self, notes: dict[int, Vectors]) -> None:
        with self._lock:
            owners = [self._owners]
            for note, vectors in notes.items():
                self._spans[note] = self._rows.ntotal, len(vectors)
                self._rows.add(vectors)
                owners.append(np.full(len(vectors), note))
            self._owners = np.concatenate(owners)

    def remove(self, notes: Iterable[int]) -> None:
        with self._lock:
            for note in notes:
                start, count = self._spans.pop(note, (0, 0))
                self._owners[start : start + count] = _GONE
            if np.count_nonzero(self._owners == _GONE) * 4 > len(self._owners):
                self._compact()

    def cosines(
        self, query: Vectors, selection: Selection, notes: Iterable[int], nearest: int
    ) -> dict[int, Vectors]:
        """Return the cosine of each chunk, for ``notes`` and the ``nearest`` selected ones."""
        with self._lock:
            wanted = {*notes, *self._nearest(query, selection, nearest)} & self._spans.keys()
            return {note: self._rows.reconstruct_n(*self._spans[note]) @ query for note in wanted}

    def _nearest(self, query: Vectors, selection: Selection, most: int) -> list[int]:
        allowed = self._allowed(selection)
        found: dict[int, None] = {}
        # One long note can fill a round with its chunks, so look again without it.
        while len(found) < most and allowed.any():
            bitmap = np.packbits(allowed, bitorder="little")
            selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
            parameters = faiss.SearchParameters()
            parameters.sel = selector
            rows = self._rows.search(query[None], most * _CHUNKS_PER_NOTE, params=parameters)[1][0]
            owners = dict.fromkeys(self._owners[rows[rows >= 0]].tolist())
            found |= owners
            if not owners or 2 * len(found) >= most:
                break
            allowed &= ~np.isin(self._owners, list(owners))
        return list(found)[:most]

    def _allowed(self, selection: Selection) -> NDArray[np.bool_]:
        if selection.folders is None:
            allowed: NDArray[np.bool_] = self._owners != _GONE
        else:
            allowed = np.isin(self._owners & FOLDER_MASK, selection.folders)
        for notes, value in ((selection.added, True), (selection.hidden, False)):
            for note in notes:
                start, count = self._spans.get(note, (0, 0))
                allowed[start : start + count] = value
        return allowed

    def _compact(self) -> None:
        gone = self._owners == _GONE
        self._rows.remove_ids(faiss.IDSelectorBatch(np.flatnonzero(gone)))
        self._owners = self._owners[~gone]
        notes, starts, counts = np.unique(self._owners, return_index=True, return_counts=True)
        spans = zip(starts.tolist(), counts.tolist(), strict=True)
        self._spans = dict(zip(notes.tolist(), spans, strict=True))
