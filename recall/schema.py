"""The tables of the text index, and the note ids that let a scope be tested without them."""

from collections.abc import Iterable
from dataclasses import dataclass

FOLDER_BITS = 20
FOLDER_MASK = (1 << FOLDER_BITS) - 1

# A note's id is the index's version when it was stored, then its folder's id. Versions start at
# random, so an id names one text of one note even across a rebuild. Chunking and terms are part
# of what is stored: a change to either must raise the edition, which rebuilds the index.
SCHEMA = """
-- edition 1
CREATE TABLE state (version INTEGER, catalog TEXT, change INTEGER);
INSERT INTO state VALUES (abs(random() >> 23), '', 0);
CREATE TABLE folders (
    id INTEGER PRIMARY KEY, path BLOB UNIQUE,
    notes INTEGER DEFAULT 0, chunks INTEGER DEFAULT 0, length INTEGER DEFAULT 0
);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, file BLOB UNIQUE, folder INTEGER, stamp TEXT, modified REAL,
    retired INTEGER, chunks INTEGER, length INTEGER
);
CREATE TABLE texts (id INTEGER PRIMARY KEY, keys BLOB, chunks TEXT);
CREATE TABLE links (
    note INTEGER, kind TEXT, name TEXT, PRIMARY KEY (note, kind, name)
) WITHOUT ROWID;
CREATE INDEX named ON links (name, kind);
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = 'ascii');
CREATE TRIGGER added AFTER INSERT ON notes BEGIN
    UPDATE folders SET notes = notes + 1, chunks = chunks + new.chunks, length = length + new.length
    WHERE id = new.folder;
END;
CREATE TRIGGER removed AFTER DELETE ON notes BEGIN
    UPDATE folders SET notes = notes - 1, chunks = chunks - old.chunks, length = length - old.length
    WHERE id = old.folder;
    DELETE FROM texts WHERE id = old.id;
    DELETE FROM links WHERE note = old.id;
    UPDATE state SET version = version + 1;
END
"""


@dataclass(frozen=True, slots=True)
class Selection:
    """A `Scope` in the index's own ids."""

    folders: tuple[int, ...] | None
    added: tuple[int, ...] = ()
    hidden: tuple[int, ...] = ()

    def holds(self, note: int) -> bool:
        inside = self.folders is None or note & FOLDER_MASK in self.folders or note in self.added
        return inside and note not in self.hidden

    def sql(self, column: str) -> str:
        # The plus keeps SQLite from running the text search once for each listed id.
        inside = "1"
        if self.folders is not None:
            inside = f"({column} & {FOLDER_MASK}) IN {listed(self.folders)}"
            inside += f" OR +{column} IN {listed(self.added)}"
        return f"({inside}) AND +{column} NOT IN {listed(self.hidden)}"


def listed(ids: Iterable[int]) -> str:
    return f"({','.join(map(str, ids))})"
