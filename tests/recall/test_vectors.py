"""A store so large that a sketch of the vectors chooses which are compared."""

import numpy as np
import pytest

from recall.schema import FOLDER_BITS, Selection
from recall.vectors import VectorIndex

NOTES, CHUNKS, DIMENSION = 4400, 5, 128


def note(number):
    """Even notes are in one folder, and odd ones in another."""
    return number << FOLDER_BITS | 1 + number % 2


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


@pytest.fixture
def rows():
    # A model's vectors all lean one way.
    return unit(np.random.default_rng(0).normal(size=(NOTES, CHUNKS, DIMENSION)) + 1.5)


@pytest.fixture
def index(rows):
    index = VectorIndex(DIMENSION)
    for start in range(0, NOTES, 7):
        index.add({note(at): rows[at] for at in range(start, min(start + 7, NOTES))})
    return index


def nearest(index, query, selection, most=1):
    return list(index.cosines(query, selection, [], most))


def test_the_nearest_note_is_that_of_an_exact_search(index, rows):
    noise = np.random.default_rng(1).normal(0, 0.05, (NOTES, DIMENSION))
    for query in unit(rows[:, 2] + noise)[::40]:
        exact = int((rows @ query).max(axis=1).argmax())
        assert nearest(index, query, Selection(None)) == [note(exact)]


def test_a_scope_holds(index, rows):
    odd = Selection((2,), added=(note(4),), hidden=(note(5),))

    for at in (4, 5, 6, 7):
        found = nearest(index, rows[at, 0], odd, most=10)
        assert len(found) == 10
        assert all(map(odd.holds, found))
        assert (note(at) in found) == (at in (4, 7))


@pytest.mark.parametrize("removed", [10, NOTES // 2, NOTES - 10])
def test_removed_notes_are_gone_and_the_rest_still_found(index, rows, removed):
    assert nearest(index, rows[0, 0], Selection(None)) == [note(0)]

    index.remove(map(note, range(removed)))

    assert note(0) not in nearest(index, rows[0, 0], Selection(None), most=5)
    assert nearest(index, rows[-1, 0], Selection(None)) == [note(NOTES - 1)]


def test_one_long_note_leaves_room_for_others(index, rows):
    noise = np.random.default_rng(2).normal(0, 0.01, (3000, DIMENSION))
    index.add({note(NOTES): unit(rows[0, 0] + noise)})

    assert len(nearest(index, rows[0, 0], Selection(None), most=10)) == 10
