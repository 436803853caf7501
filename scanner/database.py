"""A SQLite file in the cache, which anyone may delete or corrupt at any moment."""

import os
import sqlite3
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from scanner.errors import Busy, MeshError
from scanner.files import locked

T = TypeVar("T")

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_IOERR_SHORT_READ", "SQLITE_READONLY_DBMOVED")


class Garbled(sqlite3.DatabaseError):
    """For work that can't read a value. SQLite checks its own structure, but not what it holds."""


class Database:
    """Runs work on a connection, starting from an empty file when the old one is no good.

    A change to ``schema`` counts as damage too, so a cache needs no migrations.
    One instance serves one thread.
    """

    def __init__(self, path: Path, schema: str, patience: float = 30.0) -> None:
        self.path = path
        self.patience = patience
        self._schema = schema
        self._version = zlib.crc32(schema.encode()) >> 1
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None

    def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return self._transact("BEGIN", work)

    def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return self._transact("BEGIN IMMEDIATE", work)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _transact(self, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        for last_try in (False, True):
            try:
                with self._connect() as connection:
                    connection.execute(begin)
                    return work(connection)
            except sqlite3.DatabaseError as error:
                name = getattr(error, "sqlite_errorname", "")
                if name.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                    raise Busy(f"{self.path} is held by another process.") from None
                moved = self._inode != _inode(self.path)
                if last_try or not (moved or name.startswith(_DAMAGE) or _is_garbled(error)):
                    self.close()
                    # SQLite calls a full disk an I/O error when it can't grow its shared memory.
                    advice = " See if the disk is full." if name.startswith("SQLITE_IOERR") else ""
                    raise MeshError(f"can't use {self.path}: {error}.{advice}") from error
                self._replace()
        raise AssertionError("unreachable")

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None or self._inode != _inode(self.path):
            self.close()
            self._inode = _inode(self.path)
            if self._inode is None or not self._open():
                self._replace()
        assert self._connection
        return self._connection

    def _open(self) -> bool:
        self._connection = sqlite3.connect(self.path, timeout=self.patience, isolation_level=None)
        self._connection.execute("PRAGMA synchronous = OFF")
        # The system caches the file once for all of our processes.
        self._connection.execute("PRAGMA cache_size = -512")
        return bool(self._connection.execute("PRAGMA user_version").fetchone()[0] == self._version)

    def _replace(self) -> None:
        """Put an empty database in place, unless another process just did."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with locked(Path(f"{self.path}.lock"), self.patience):
            # The open connection keeps the old inode number from being given out again.
            if _inode(self.path) in (None, self._inode):
                fresh = Path(f"{self.path}.new")
                for suffix in ("", "-wal", "-shm", ".new", ".new-wal", ".new-shm"):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                connection = sqlite3.connect(fresh, isolation_level=None)
                connection.executescript(
                    f"PRAGMA synchronous = OFF; {self._schema};"
                    f"PRAGMA user_version = {self._version}; PRAGMA journal_mode = WAL"
                )
                connection.close()
                fresh.replace(self.path)
            self.close()
            self._inode = _inode(self.path)
            self._open()


def _is_garbled(error: sqlite3.DatabaseError) -> bool:
    return isinstance(error, Garbled) or str(error).startswith("Could not decode to UTF-8")


def _inode(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None
