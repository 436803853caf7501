"""The questions that the text index answers, all within one read transaction."""

import json
import os
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from recall.chunks import KEY_BYTES, Chunk
from recall.hits import Scope
from recall.schema import FOLDER_MASK, Selection, listed


@dataclass(frozen=True, slots=True)
class Size:
    notes: int
    chunks: int
    length: int
    """In terms."""


@dataclass(frozen=True, slots=True)
class Indexed:
    id: int
    file: str
    folder: str
    modified: float
    retired: bool
    length: int
    terms: str
    """As in `Document`."""


class Snapshot:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def version(self) -> int:
        return self._numbers("SELECT version FROM state")[0]

    def select(self, scope: Scope) -> Selection:
        files = "SELECT id FROM notes WHERE file = ?"
        added, hidden = self._ids(files, scope.files), self._ids(files, scope.hidden)
        if scope.folders is None:
            return Selection(None, (), hidden)
        folders = self._ids("SELECT id FROM folders WHERE path = ?", scope.folders)
        outside = tuple(note for note in added if note & FOLDER_MASK not in folders)
        return Selection(folders, outside, hidden)

    def size(self, selection: Selection) -> Size:
        """Measure the selected notes.

        Hidden notes are counted: they are few, and this only sets averages.
        """
        where = "" if selection.folders is None else f"WHERE id IN {listed(selection.folders)}"
        row = self._db.execute(
            "SELECT total(notes), total(chunks), total(length) FROM ("
            f"SELECT notes, chunks, length FROM folders {where} UNION ALL "
            f"SELECT 1, chunks, length FROM notes WHERE id IN {listed(selection.added)})"
        ).fetchone()
        return Size(*map(int, row))

    def count(self, term: str, selection: Selection) -> int:
        """Return how many of the selected notes hold ``term``."""
        query = f"SELECT count(*) FROM words(?) WHERE {selection.sql('rowid')}"
        return self._numbers(query, f'"{term}"')[0]

    def matching(self, terms: Iterable[str], selection: Selection, most: int) -> list[int]:
        query = f"SELECT rowid FROM words(?) WHERE {selection.sql('rowid')} ORDER BY bm25(words)"
        return self._numbers(f"{query} LIMIT ?", " OR ".join(f'"{term}"' for term in terms), most)

    def notes(self, ids: Iterable[int]) -> list[Indexed]:
        rows = self._db.execute(
            "SELECT notes.id, file, path, modified, retired, notes.length, terms FROM notes "
            "CROSS JOIN folders ON folders.id = folder CROSS JOIN words ON words.rowid = notes.id "
            f"WHERE notes.id IN {listed(ids)}"
        )
        return [
            Indexed(id_, os.fsdecode(file), os.fsdecode(path), modified, bool(retired), *rest)
            for id_, file, path, modified, retired, *rest in rows
        ]

    def chunks(self, note: int) -> list[Chunk]:
        row = self._db.execute("SELECT chunks FROM texts WHERE id = ?", (note,)).fetchone()
        return [Chunk(*pair) for pair in json.loads(row[0])] if row else []

    def keys(self, note: int) -> list[bytes]:
        row = self._db.execute("SELECT keys FROM texts WHERE id = ?", (note,)).fetchone()
        return _split(row[0]) if row else []

    def all_keys(self) -> list[bytes]:
        return [
            key for (keys,) in self._db.execute("SELECT keys FROM texts") for key in _split(keys)
        ]

    def modified(self) -> dict[int, float]:
        """Return when each note was last written, by id."""
        return dict(self._db.execute("SELECT id, modified FROM notes"))

    def successors(self, note: int) -> list[int]:
        """Return the notes that supersede ``note``, newest first.

        Only its own folder counts, so one project can't silence the notes of another.
        """
        return self._numbers(
            "SELECT other.note FROM links AS own JOIN links AS other ON other.name = own.name "
            "AND other.kind = iif(own.kind = 'is', 'after', 'is') "
            "JOIN notes ON notes.id = other.note "
            "WHERE own.note = ?1 AND own.kind != 'after' AND other.note != ?1 "
            f"AND folder = ?1 & {FOLDER_MASK} ORDER BY modified DESC",
            note,
        )

    def _ids(self, query: str, paths: Iterable[str]) -> tuple[int, ...]:
        return tuple(id_ for path in paths for id_ in self._numbers(query, os.fsencode(path)))

    def _numbers(self, query: str, *values: object) -> list[int]:
        return [number for (number,) in self._db.execute(query, values)]


def _split(keys: bytes) -> list[bytes]:
    return [keys[at : at + KEY_BYTES] for at in range(0, len(keys), KEY_BYTES)]
