"""The statements of the files that an audit searches. A file is read again when it changes."""

import json
import math
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple
from itertools import islice
from pathlib import Path

from mesh.extensions.audit.statements import Statement
from recall.terms import terms_of
from scanner.database import Database

_SCHEMA = """
CREATE TABLE files (file BLOB PRIMARY KEY, stamp TEXT);
CREATE TABLE statements (id INTEGER PRIMARY KEY, file BLOB, urgency INTEGER, data TEXT);
CREATE INDEX by_file ON statements (file);
CREATE INDEX by_urgency ON statements (urgency, file);
CREATE VIRTUAL TABLE words USING fts5 (terms, tokenize = 'ascii')
"""
_ORDER = ("decision", "skill", "agent", "plan", "memory", "file")
_MOST_PER_FILE = 400
_FILES_AT_ONCE = 200


class StatementIndex:
    def __init__(self, path: Path) -> None:
        self._database = Database(path, _SCHEMA)

    def close(self) -> None:
        self._database.close()

    def update(self, stamps: Mapping[str, str], read: Callable[[str], Iterable[Statement]]) -> None:
        """Hold exactly the files in ``stamps``."""
        rows = self._database.read(lambda db: db.execute("SELECT * FROM files").fetchall())
        known = {os.fsdecode(file): stamp for file, stamp in rows}
        stale = sorted(f for f in known.keys() | stamps.keys() if known.get(f) != stamps.get(f))
        for at in range(0, len(stale), _FILES_AT_ONCE):
            batch = {
                file: list(islice(read(file), _MOST_PER_FILE)) if file in stamps else []
                for file in stale[at : at + _FILES_AT_ONCE]
            }
            self._database.write(lambda db: _put(db, batch, stamps))  # noqa: B023

    def foremost(self, most: int) -> list[Statement]:
        """Return decisions, then headlines, then the rest."""
        return self._statements("SELECT data FROM statements ORDER BY urgency, file LIMIT ?", most)

    def matching(self, terms: Sequence[str], most: int) -> list[Statement]:
        query = (
            "SELECT data FROM (SELECT rowid AS id FROM words(?) ORDER BY rank LIMIT ?) "
            "CROSS JOIN statements USING (id)"
        )
        return self._statements(query, " OR ".join(f'"{t}"' for t in terms), most) if terms else []

    def rarities(self, terms: Iterable[str]) -> dict[str, float]:
        def read(db: sqlite3.Connection) -> dict[str, float]:
            (total,) = db.execute("SELECT count(*) FROM statements").fetchone()
            query = "SELECT count(*) FROM words(?)"
            counts = {term: db.execute(query, (f'"{term}"',)).fetchone()[0] for term in set(terms)}
            # A term that nothing holds is as often a synonym as it is news.
            return {term: math.log((total + 20) / (max(n, 1) + 1)) for term, n in counts.items()}

        return self._database.read(read)

    def _statements(self, query: str, *values: object) -> list[Statement]:
        rows = self._database.read(lambda db: db.execute(query, values).fetchall())
        return [Statement(*json.loads(data)) for (data,) in rows]


def _put(
    db: sqlite3.Connection, batch: Mapping[str, list[Statement]], stamps: Mapping[str, str]
) -> None:
    for name, statements in batch.items():
        file = os.fsencode(name)
        held = "SELECT id FROM statements WHERE file = ?"
        db.execute(f"DELETE FROM words WHERE rowid IN ({held})", (file,))
        db.execute("DELETE FROM statements WHERE file = ?", (file,))
        db.execute("DELETE FROM files WHERE file = ?", (file,))
        if name in stamps:
            db.execute("INSERT INTO files VALUES (?, ?)", (file, stamps[name]))
        for statement in statements:
            urgency = _ORDER.index(statement.source) + len(_ORDER) * (not statement.is_headline)
            row = (file, urgency, json.dumps(astuple(statement)))
            id_ = db.execute("INSERT INTO statements VALUES (NULL, ?, ?, ?)", row).lastrowid
            terms = " ".join(terms_of(f"{statement.text} {statement.context}"))
            db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (id_, terms))
