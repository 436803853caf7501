"""The catalog: every note as last parsed, shared by all processes, with numbered changes."""

import heapq
import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntFlag
from pathlib import Path
from typing import NamedTuple

from scanner.database import Database, Garbled
from scanner.files import mtime_ns
from scanner.hashing import short_hash
from scanner.notes.folders import Folder
from scanner.notes.note import Note

Reader = Callable[[str, str], Note]
"""Reads a file, given it and its watched folder."""

# Paths are blobs because a file name need not be UTF-8. A removed note stays as a row without
# data, so that readers learn of it.
_SCHEMA = """
CREATE TABLE catalog (id TEXT, reconciled INTEGER, journal_size INTEGER);
INSERT INTO catalog VALUES (lower(hex(randomblob(8))), 0, 0);
CREATE TABLE notes (
    change INTEGER PRIMARY KEY AUTOINCREMENT, file BLOB UNIQUE, stamp TEXT, marks INTEGER, data TEXT
);
CREATE INDEX marked ON notes (change, marks) WHERE marks > 0;
CREATE INDEX stamps ON notes (file, stamp) WHERE stamp IS NOT NULL
"""
_BATCH = 500
MOST_READ_IN_FULL = 100
"""Of more notes than this at once, each is only skimmed, so that mail and recall don't wait."""
_NEWEST_READ_IN_FULL = 20
"""But not the newest, since a fact can be judged only soon after its writing."""
# File times advance in ticks, so a second write this soon can leave the stamp as it was.
_TICK_NS = 20_000_000


class Mark(IntFlag):
    """What a note holds, for readers that want only those notes."""

    MAIL = 1
    CLAIMS = 2
    PROBLEMS = 4
    HANDOFF = 8
    SKIMMED = 16
    """Its prose hasn't been searched for claims and facts yet."""


class Cursor(NamedTuple):
    catalog: str
    change: int


@dataclass(frozen=True, slots=True)
class Changes:
    cursor: Cursor
    restarted: bool
    """The given cursor was not this catalog's, so the changes start from nothing."""
    notes: list[Note]
    removed: list[str]
    more: bool


class Catalog:
    def __init__(self, path: Path, patience: float = 30.0) -> None:
        self._database = Database(path, _SCHEMA, patience)

    def close(self) -> None:
        self._database.close()

    def cursor(self) -> Cursor:
        return self._database.read(_head)

    def count(self) -> int:
        query = "SELECT count(*) FROM notes WHERE stamp IS NOT NULL"
        return int(self._database.read(lambda db: db.execute(query).fetchone()[0]))

    def files(self) -> list[str]:
        query = "SELECT file FROM notes WHERE stamp IS NOT NULL"
        rows = self._database.read(lambda db: db.execute(query).fetchall())
        return [os.fsdecode(file) for (file,) in rows]

    def note(self, file: str) -> Note | None:
        notes = self._select("file = ? AND data IS NOT NULL", os.fsencode(file))
        return notes[0] if notes else None

    def current(self, file: str, folder: str, read: Reader, *, edition: str = "") -> Note:
        """Return the note in ``file``, which is read again only if it has changed."""
        edition += short_hash(folder, length=8)
        stamp = _stamp(os.stat(file), edition)
        if notes := self._select("file = ? AND stamp = ?", os.fsencode(file), stamp):
            return notes[0]
        self._store([(file, folder)], read, edition)
        return self.note(file) or read(file, folder)

    def marked(self, marks: Mark, within: Sequence[str] = ("",)) -> list[Note]:
        """Return, by path, the notes with any of ``marks`` that begin with one of ``within``."""
        begins = " OR ".join(["instr(file, ?) = 1"] * len(within))
        where = f"marks > 0 AND marks & {int(marks)} AND ({begins})"
        notes = self._select(where, *(os.fsencode(path or os.sep) for path in within))
        return sorted(notes, key=lambda note: note.file)

    def note_in_full(self, file: str) -> Note | None:
        """Return the note unless it was only skimmed."""
        where = f"file = ? AND data IS NOT NULL AND NOT marks & {Mark.SKIMMED:d}"
        notes = self._select(where, os.fsencode(file))
        return notes[0] if notes else None

    def finish(self, read: Reader, *, edition: str = "", most: int | None = None) -> bool:
        """Read skimmed notes in full, and say whether there were any."""
        notes = self._select(f"marks > 0 AND marks & {Mark.SKIMMED:d}", most=most)
        self._store([(note.file, note.folder) for note in notes], read, edition)
        return bool(notes)

    def changes(self, since: Cursor | None, limit: int = -1, marks: Mark | None = None) -> Changes:
        """Return up to ``limit`` changes after ``since``; with ``marks``, only such notes."""

        def read(db: sqlite3.Connection) -> Changes:
            head = _head(db)
            start = since.change if since and since.catalog == head.catalog else None
            wanted = f"AND marks > 0 AND marks & {int(marks)}" if marks else ""
            rows = db.execute(
                f"SELECT change, file, data FROM notes WHERE change > ? {wanted} "
                "ORDER BY change LIMIT ?",
                (start or 0, limit),
            ).fetchall()
            more = len(rows) == limit and rows[-1][0] < head.change
            return Changes(
                cursor=Cursor(head.catalog, rows[-1][0]) if more else head,
                restarted=start is None,
                notes=[_note(data) for _, _, data in rows if data],
                removed=[os.fsdecode(file) for _, file, data in rows if not data],
                more=more,
            )

        return self._database.read(read)

    def reconciled(self, journal_size: int) -> Cursor:
        """Return how far the journal has taken in this catalog's changes.

        One that has shrunk since, as when a backup is restored, must take them in again.
        """
        query = "SELECT id, iif(journal_size > ?, 0, reconciled) FROM catalog"
        return Cursor(*self._database.read(lambda db: db.execute(query, [journal_size]).fetchone()))

    def set_reconciled(self, cursor: Cursor, journal_size: int) -> None:
        query = "UPDATE catalog SET reconciled = ?2, journal_size = ?3 WHERE id = ?1"
        self._database.write(lambda db: db.execute(query, (*cursor, journal_size)))

    def scan(
        self,
        folders: Sequence[Folder],
        read: Reader,
        *,
        edition: str = "",
        skim: Reader | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> bool:
        """Make the catalog hold exactly the notes of ``folders``; say whether it changed.

        Notes read under another ``edition`` of the reader are read again. ``skim`` stands in for
        ``read`` if there are many.
        """
        query = "SELECT file, stamp FROM notes WHERE stamp IS NOT NULL"
        known = self._database.read(
            lambda db: {f.decode(errors="surrogateescape"): stamp for f, stamp in db.execute(query)}
        )
        stale: dict[str, str | None] = {}
        seen = set()
        for folder in sorted(folders, reverse=True):
            for file, status in folder.walk(even_closed=True):
                if file not in seen and known.pop(file, None) != _stamp(status, edition):
                    stale[file] = folder.path
                seen.add(file)
        stale.update(dict.fromkeys(known))
        return self._store(list(stale.items()), read, edition, skim, progress)

    def update(
        self,
        files: Iterable[str],
        folders: Sequence[Folder],
        read: Reader,
        *,
        edition: str = "",
        skim: Reader | None = None,
    ) -> bool:
        """Read ``files`` again, as far as they are notes of ``folders``."""
        innermost_first = sorted(folders, reverse=True)
        held = (
            (file, next((folder.path for folder in innermost_first if folder.holds(file)), None))
            for file in files
        )
        return self._store([pair for pair in held if pair[1]], read, edition, skim)

    def _store(
        self,
        files: Sequence[tuple[str, str | None]],
        read: Reader,
        edition: str,
        skim: Reader | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> bool:
        skimmed = _worth_skimming([file for file, _ in files]) if skim else set()

        def row(file: str, folder: str | None) -> _Row:
            if skim and file in skimmed:
                return _row(file, folder, skim, edition, Mark.SKIMMED)
            return _row(file, folder, read, edition, 0)

        changed = False
        for start in range(0, len(files), _BATCH):
            rows = [row(*pair) for pair in files[start : start + _BATCH]]
            changed |= self._database.write(lambda db: _put(db, rows))  # noqa: B023
            if progress:
                progress(start + len(rows), len(files))
        return changed

    def _select(self, where: str, *values: object, most: int | None = None) -> list[Note]:
        query = f"SELECT data FROM notes WHERE {where} ORDER BY change DESC LIMIT {most or -1}"
        return self._database.read(lambda db: [_note(row[0]) for row in db.execute(query, values)])


class _Row(NamedTuple):
    file: bytes
    stamp: str | None
    marks: int
    data: str | None


def _head(db: sqlite3.Connection) -> Cursor:
    query = "SELECT id, (SELECT coalesce(max(change), 0) FROM notes) FROM catalog"
    return Cursor(*db.execute(query).fetchone())


def _note(data: str) -> Note:
    try:
        return Note.from_json(json.loads(data))
    except (ValueError, TypeError) as error:
        raise Garbled(f"a note can't be read back ({error})") from None


def _worth_skimming(files: list[str]) -> set[str]:
    if len(files) <= MOST_READ_IN_FULL:
        return set()
    newest = heapq.nlargest(_NEWEST_READ_IN_FULL, files, key=lambda file: mtime_ns(file) or 0)
    return set(files).difference(newest)


def _stamp(status: os.stat_result, edition: str) -> str:
    return f"{edition}{status.st_size}:{status.st_ctime_ns}:{status.st_ino}"


def _row(file: str, folder: str | None, read: Reader, edition: str, marks: int) -> _Row:
    try:
        if folder:
            status = os.stat(file)
            settled = abs(time.time_ns() - status.st_ctime_ns) > _TICK_NS
            note = read(file, folder)
            stamp = _stamp(status, edition) if settled else "fresh"
            return _Row(os.fsencode(file), stamp, marks | _marks(note), json.dumps(note.to_json()))
    except OSError:
        pass
    return _Row(os.fsencode(file), None, 0, None)


def _marks(note: Note) -> int:
    held = (note.entries or note.address, note.claims or note.facts, note.problems, note.is_handoff)
    return sum(1 << bit for bit, present in enumerate(held) if present)


def _put(db: sqlite3.Connection, rows: list[_Row]) -> bool:
    changed = False
    for row in rows:
        old = db.execute("SELECT data FROM notes WHERE file = ?", (row.file,)).fetchone()
        if (old and old[0]) == row.data:
            db.execute("UPDATE notes SET stamp = ?2, marks = ?3 WHERE file = ?1", row[:3])
        else:
            db.execute("REPLACE INTO notes (file, stamp, marks, data) VALUES (?, ?, ?, ?)", row)
            changed = True
    return changed
