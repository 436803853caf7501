"""The text index: the catalog's notes as chunks and terms, in SQLite, shared by all processes."""

import json
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from recall.documents import Document, document_of, is_recallable
from recall.schema import FOLDER_BITS, SCHEMA, Selection
from recall.snapshot import Snapshot
from scanner.database import Database
from scanner.notes.catalog import Catalog, Changes, Cursor
from scanner.notes.note import Note, read_body

T = TypeVar("T")

_BATCH = 100
# What a prompt can take on: a few notes at a time, the start of a long one, a short backlog.
_HURRIED_BATCH = 16
_HURRIED_CHARS = 20_000
_HURRIED_BACKLOG = 400


class TextIndex:
    """Follows the catalog in ``store``. Any process may bring it up to date; one thread each."""

    def __init__(self, store: Path, patience: float = 30.0) -> None:
        self._catalog = Catalog(store / "catalog.sqlite", patience)
        self._database = Database(store / "index.sqlite", SCHEMA, patience)

    def close(self) -> None:
        self._catalog.close()
        self._database.close()

    def read(self, work: Callable[[Snapshot], T]) -> T:
        return self._database.read(lambda db: work(Snapshot(db)))

    def clear(self) -> None:
        self._database.write(_clear)

    def count(self) -> int:
        """Return how many notes it holds or, while it is behind, may come to hold."""
        if self.backlog():
            return self._catalog.count()
        return self.read(lambda snapshot: snapshot.size(Selection(None)).notes)

    def backlog(self) -> int:
        """Return at most how many changes of the catalog are not yet indexed."""
        head, cursor = self._catalog.cursor(), self._database.read(_cursor)
        return head.change - cursor.change if head.catalog == cursor.catalog else head.change + 1

    def advance(self) -> bool:
        """Take in one batch of changes, and say whether there was one."""
        behind = self.backlog() != 0
        if behind:
            self._advance(_BATCH, None)
        return behind

    def hurry(self, seconds: float) -> bool:
        """Take in what fits into ``seconds``, and the newest notes. Say whether that was all."""
        deadline = time.monotonic() + seconds
        while backlog := self.backlog():
            in_time = backlog <= _HURRIED_BACKLOG and time.monotonic() < deadline
            if not (in_time and self._advance(_HURRIED_BATCH, _HURRIED_CHARS)):
                self._take_newest()
                return False
        return True

    def _advance(self, limit: int, most_chars: int | None) -> bool:
        since = self._database.read(_cursor)
        changes = self._catalog.changes(since, limit)
        if changes.restarted:
            self._database.write(lambda db: _restart(db, since, changes.cursor.catalog))
            since = Cursor(changes.cursor.catalog, 0)
        return self._take(changes, since, most_chars, in_order=True)

    def _take_newest(self) -> None:
        head, since = self._catalog.cursor(), self._database.read(_cursor)
        if since.catalog != head.catalog:
            self._database.write(lambda db: _restart(db, since, head.catalog))
        newest = Cursor(head.catalog, max(0, head.change - _HURRIED_BATCH))
        changes = self._catalog.changes(newest, _HURRIED_BATCH)
        self._take(changes, head, _HURRIED_CHARS, in_order=False)

    def _take(
        self, changes: Changes, since: Cursor, most_chars: int | None, in_order: bool
    ) -> bool:
        """Store ``changes``, and say whether every note was taken whole."""
        documents, gone, whole = self._read(changes, most_chars)

        def write(db: sqlite3.Connection) -> None:
            # The notes were read outside the lock, so another process may be further by now.
            now = _cursor(db)
            if now.catalog != since.catalog or now.change >= changes.cursor.change > 0:
                return
            for file in gone + [document.note.file for document, _ in documents]:
                _remove(db, file)
            for document, stamp in documents:
                _add(db, document, stamp)
            if in_order and whole and now.change >= since.change:
                db.execute("UPDATE state SET change = ?", (changes.cursor.change,))

        if documents or gone or (in_order and whole):
            self._database.write(write)
        return whole

    def _read(
        self, changes: Changes, most_chars: int | None
    ) -> tuple[list[tuple[Document, str]], list[str], bool]:
        """Return the new documents with their stamps, the files to drop, and if none was cut."""
        known = self._database.read(lambda db: [_stamp_in(db, note.file) for note in changes.notes])
        documents, gone, whole = [], list(changes.removed), True
        for note, stored in zip(changes.notes, known, strict=True):
            stamp = _stamp(note)
            if not is_recallable(note):
                gone.append(note.file)
            elif most_chars and stored == f"{stamp} cut":
                whole = False
            elif stored != stamp:
                body = read_body(note)
                if most_chars and len(body) > most_chars:
                    body, stamp, whole = body[:most_chars], f"{stamp} cut", False
                documents.append((document_of(note, body), stamp))
        return documents, gone, whole


def _cursor(db: sqlite3.Connection) -> Cursor:
    return Cursor(*db.execute("SELECT catalog, change FROM state").fetchone())


def _stamp(note: Note) -> str:
    return f"{note.digest[:16]} {note.modified} {len(note.folder)}"


def _stamp_in(db: sqlite3.Connection, file: str) -> str | None:
    row = db.execute("SELECT stamp FROM notes WHERE file = ?", (os.fsencode(file),)).fetchone()
    return row[0] if row else None


def _clear(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM notes")
    db.execute("DELETE FROM words")
    db.execute("UPDATE state SET catalog = '', change = 0")


def _restart(db: sqlite3.Connection, since: Cursor, catalog: str) -> None:
    if _cursor(db) == since:
        _clear(db)
        db.execute("UPDATE state SET catalog = ?", (catalog,))


def _remove(db: sqlite3.Connection, file: str) -> None:
    row = db.execute("SELECT id FROM notes WHERE file = ?", (os.fsencode(file),)).fetchone()
    if row:
        db.execute("DELETE FROM notes WHERE id = ?", row)
        db.execute("DELETE FROM words WHERE rowid = ?", row)


def _add(db: sqlite3.Connection, document: Document, stamp: str) -> None:
    note, chunks = document.note, document.chunks
    if not chunks:
        return
    path = (os.fsencode(note.folder),)
    db.execute("INSERT OR IGNORE INTO folders (path) VALUES (?)", path)
    (folder,) = db.execute("SELECT id FROM folders WHERE path = ?", path).fetchone()
    db.execute("UPDATE state SET version = version + 1")
    id_ = db.execute("SELECT version FROM state").fetchone()[0] << FOLDER_BITS | folder
    facts = (stamp, note.modified, document.retired, len(chunks), document.terms.count(" ") // 2)
    db.execute(
        "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (id_, os.fsencode(note.file), folder, *facts),
    )
    texts = json.dumps([(chunk.context, chunk.passage) for chunk in chunks], ensure_ascii=False)
    keys = b"".join(chunk.key for chunk in chunks)
    db.execute("INSERT INTO texts VALUES (?, ?, ?)", (id_, keys, texts))
    db.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (id_, document.terms))
    links = {"is": document.names, "after": document.supersedes, "before": document.superseded_by}
    db.executemany(
        "INSERT INTO links VALUES (?, ?, ?)",
        [(id_, kind, name) for kind, names in links.items() for name in names],
    )
