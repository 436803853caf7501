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
# So many rows are compared exactly. Among more, a sketch of one bit a dimension picks which.
_EXACT_ROWS = 8000
_SHORTLIST = 1000
_ROWS_PER_SHORTLISTED = 300
_SKETCHED_AT_ONCE = 1024
_KEPT_SELECTIONS = 16


class VectorIndex:
    """A search over half-precision rows. Safe to share between threads.

    A graph index would be faster on a whole large store, but most searches are confined to a
    small part of it, where a graph loses its way.
    """

    def __init__(self, dimension: int) -> None:
        self._lock = threading.Lock()
        self._rows = faiss.IndexScalarQuantizer(
            dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
        )
        self._sketch = _new_sketch(dimension)
        self._owners: NDArray[np.int64] = np.empty(0, np.int64)
        self._spans: dict[int, tuple[int, int]] = {}
        self._allowed_rows: dict[Selection, NDArray[np.bool_]] = {}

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
            self._catch_up()

    def remove(self, notes: Iterable[int]) -> None:
        with self._lock:
            for note in notes:
                start, count = self._spans.pop(note, (0, 0))
                self._owners[start : start + count] = _GONE
            if np.count_nonzero(self._owners == _GONE) * 4 > len(self._owners):
                self._compact()
            self._catch_up()

    def cosines(
        self, query: Vectors, selection: Selection, notes: Iterable[int], nearest: int
    ) -> dict[int, Vectors]:
        """Return the cosine of each chunk, for ``notes`` and the ``nearest`` selected ones."""
        with self._lock:
            wanted = {*notes, *self._nearest(query, selection, nearest)} & self._spans.keys()
            return {note: self._rows.reconstruct_n(*self._spans[note]) @ query for note in wanted}

    def _nearest(self, query: Vectors, selection: Selection, most: int) -> list[int]:
        if selection not in self._allowed_rows:
            if len(self._allowed_rows) >= _KEPT_SELECTIONS:
                self._allowed_rows.clear()
            self._allowed_rows[selection] = self._allowed(selection)
        allowed = self._allowed_rows[selection]
        found: dict[int, None] = {}
        # One long note can fill a round with its chunks, so look again without it.
        while allowed.any():
            rows = self._best_rows(query, allowed, most * _CHUNKS_PER_NOTE)
            owners = dict.fromkeys(self._owners[rows[rows >= 0]].tolist())
            found |= owners
            if not owners or 2 * len(found) >= most:
                break
            allowed = allowed & ~np.isin(self._owners, list(owners))
        return list(found)[:most]

    def _best_rows(
        self, query: Vectors, allowed: NDArray[np.bool_], most: int
    ) -> NDArray[np.int64]:
        count, parameters = int(np.count_nonzero(allowed)), faiss.SearchParametersIVF()
        bitmap = np.packbits(allowed, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        if count < len(allowed):
            parameters.sel = selector
        if count <= _EXACT_ROWS:
            return self._rows.search(query[None], most, params=parameters)[1].ravel()

        refining = faiss.IndexRefineSearchParameters()
        refining.base_index_params = parameters
        refining.k_factor = max(_SHORTLIST, count // _ROWS_PER_SHORTLISTED, most) / most
        both = faiss.IndexRefine(self._sketch, self._rows)
        return both.search(query[None], most, params=refining)[1].ravel()

    def _catch_up(self) -> None:
        """Bring what is derived from the rows in step with them."""
        self._allowed_rows.clear()
        total = self._rows.ntotal
        if total <= _EXACT_ROWS:
            return
        if not self._sketch.ntotal:
            # All that it learns is the mean, which each bit is relative to.
            sample = np.arange(0, total, total // _SKETCHED_AT_ONCE)
            self._sketch.train(self._rows.reconstruct_batch(sample))
        for start in range(self._sketch.ntotal, total, _SKETCHED_AT_ONCE):
            self._sketch.add(self._rows.reconstruct_n(start, min(_SKETCHED_AT_ONCE, total - start)))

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
        self._sketch = _new_sketch(self._rows.d)
        self._owners = self._owners[~gone]
        notes, starts, counts = np.unique(self._owners, return_index=True, return_counts=True)
        spans = zip(starts.tolist(), counts.tolist(), strict=True)
        self._spans = dict(zip(notes.tolist(), spans, strict=True))


def _new_sketch(dimension: int) -> faiss.Index:
    """Return an inverted index of one list. The flat kind takes no selector before FAISS 1.16."""
    centre = faiss.IndexFlatIP(dimension)
    sketch = faiss.IndexIVFRaBitQFastScan(centre, dimension, 1, faiss.METRIC_INNER_PRODUCT)
    # Its one centroid has to be the plain mean of the whole sample.
    sketch.cp.spherical = False
    sketch.cp.max_points_per_centroid = 2 * _SKETCHED_AT_ONCE
    return sketch
