"""Vectors on disk, by model and chunk hash, so that no text is embedded twice."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from scanner.database import Database

_SCHEMA = """
CREATE TABLE vectors (key BLOB, model TEXT, used INTEGER, vector BLOB, UNIQUE (key, model));
CREATE INDEX by_use ON vectors (used)
"""
_WEEK = 7 * 86400
_KEPT_WEEKS = 5


class VectorCache:
    """One instance serves one thread."""

    def __init__(self, cache: Path) -> None:
        self._database = Database(cache / "vectors.sqlite", _SCHEMA)

    def close(self) -> None:
        self._database.close()

    def get(self, model: str, keys: Iterable[bytes], now: float) -> dict[bytes, bytes]:
        """Return the vectors that are stored, and record that they are still wanted."""
        wanted, week = set(keys), int(now // _WEEK)
        query = "SELECT key, vector, used, rowid FROM vectors WHERE key = ? AND model = ?"
        rows = self._database.read(
            lambda db: [row for key in wanted for row in db.execute(query, (key, model))]
        )
        if aging := [(week, rowid) for _, _, used, rowid in rows if used != week]:
            self._change("UPDATE vectors SET used = ? WHERE rowid = ?", aging)
        return {key: vector for key, vector, _, _ in rows}

    def put(self, model: str, vectors: Mapping[bytes, bytes], now: float) -> None:
        rows = [(key, model, int(now // _WEEK), vector) for key, vector in vectors.items()]
        self._change("REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)

    def forget(self, keys: Iterable[bytes]) -> None:
        self._change("DELETE FROM vectors WHERE key = ?", [(key,) for key in keys])

    def prune(self, now: float) -> None:
        """Drop what nobody has asked for in weeks: edited text, and the vectors of old models."""
        self._change("DELETE FROM vectors WHERE used < ?", [(int(now // _WEEK) - _KEPT_WEEKS,)])

    def _change(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        self._database.write(lambda db: db.executemany(statement, rows))
