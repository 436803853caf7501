"""The journal: append-only JSON Lines, one file per host. State is a fold of it."""

import json
import os
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import msgspec

from scanner.files import naming
from scanner.journal import codec
from scanner.journal.records import Record
from scanner.problems import Problem, Reason

_SAMPLE_BYTES = 4096


@dataclass(frozen=True, slots=True)
class Position:
    """How far a journal had been read, and how to know it again."""

    read: dict[str, tuple[int, int]]
    problems: list[Problem]
    stamps: dict[str, tuple[int, int, int]]
    """Each file's inode, a checksum of what was read last, and its time of change."""


class Journal:
    """Appends records, and reads the ones that it has not handed out yet."""

    def __init__(self, folder: Path, host: str) -> None:
        self.folder = folder
        self.host = host
        self.problems: list[Problem] = []
        self.unsaved_lines = 0
        """How many have been read since the last checkpoint."""
        self._own = re.sub(r"[^\w.-]", "_", host) + ".jsonl"
        self._read: dict[str, tuple[int, int]] = {}
        self._unsaved: list[codec.Line] = []
        self._unread: list[codec.Line] = []
        self._held_ids: set[str] = set()

    def append(self, new: Sequence[Record], now: datetime) -> None:
        """Write ``new``, after any that couldn't be written before. The caller holds the lock."""
        stamped = [*self._unsaved, *(codec.stamp(record, self.host, now) for record in new)]
        lines = "".join(map(codec.spell, stamped))
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / self._own
        with naming(path), open(path, "a+b", opener=_private) as file:
            size = file.tell()
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write((b"\n" if torn else b"") + lines.encode())
            file.flush()
            self._unsaved.clear()
            if not all(record.is_routine for record in new):
                os.fsync(file.fileno())

    def hold(self, record: Record, now: datetime) -> None:
        """Take a record that can't be written now. It is read as if it had been, and only once."""
        line = codec.stamp(record, self.host, now)
        self._unsaved.append(line)
        self._unread.append(line)
        self._held_ids.add(line["id"])

    @property
    def size(self) -> int:
        """How many bytes have been read."""
        return sum(offset for offset, _ in self._read.values())

    def position(self) -> Position | None:
        """Return how far the files have been read, or None if the state holds records they lack."""
        self.unsaved_lines = 0
        if self._held_ids:
            return None
        stamps = {name: self._stamp(name, offset) for name, (offset, _) in self._read.items()}
        return Position(dict(self._read), list(self.problems), stamps)

    def resume(self, position: Position) -> bool:
        """Go on from ``position``, if all that has happened since is that our own file grew."""
        sizes = {name: size for name, size in self._files() if size}
        if sizes.keys() != position.read.keys():
            return False
        for name, (offset, _) in position.read.items():
            has_grown = name == self._own and sizes[name] > offset
            compared = 2 if has_grown else 3
            if self._stamp(name, offset)[:compared] != position.stamps[name][:compared]:
                return False
        self._read, self.problems = position.read, position.problems
        return True

    def _stamp(self, name: str, offset: int) -> tuple[int, int, int]:
        with open(self.folder / name, "rb") as file:
            start, status = max(offset - _SAMPLE_BYTES, 0), os.fstat(file.fileno())
            sample = os.pread(file.fileno(), offset - start, start)
        return status.st_ino, zlib.crc32(sample), status.st_mtime_ns

    def was_cut(self) -> bool:
        """Say whether a file lost lines that we have read, as after restoring a backup."""
        sizes = dict(self._files())
        return any(sizes.get(name, 0) < offset for name, (offset, _) in self._read.items())

    def read_new(self) -> Iterator[Record]:
        for name, size in self._files():
            offset, number = self._read.get(name, (0, 0))
            if size <= offset:
                continue
            with open(self.folder / name, "rb") as file:
                file.seek(offset)
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    offset, number = offset + len(line), number + 1
                    self._read[name] = (offset, number)
                    self.unsaved_lines += 1
                    if record := self._decode(line, name, number):
                        yield record
        while self._unread:
            yield from filter(None, [codec.read(self._unread.pop(0))])

    def _files(self) -> list[tuple[str, int]]:
        """List files oldest first: a machine that was renamed has more than one."""
        found = []
        with suppress(FileNotFoundError), os.scandir(self.folder) as entries:
            for entry in entries:
                # A stray entry, such as an editor's lock link, must not hide the files beside it.
                with suppress(FileNotFoundError):
                    if entry.name.endswith(".jsonl") and entry.is_file():
                        found.append((entry.name, entry.stat()))
        found.sort(key=lambda pair: (pair[0] == self._own, pair[1].st_mtime))
        return [(name, status.st_size) for name, status in found]

    def _decode(self, text: bytes, name: str, number: int) -> Record | None:
        try:
            line = json.loads(text.decode())
        except (ValueError, RecursionError):
            line = None
        message = "this line is torn and was skipped; the lines around it are read."
        if isinstance(line, dict) and isinstance(line.get("kind"), str) and "at" in line:
            try:
                was_held = self._held_ids and str(line.get("id")) in self._held_ids
                return None if was_held else codec.read(line)
            except msgspec.ValidationError as error:
                message = f"this record is damaged ({error}) and was skipped; the others are read."
        if text.strip():
            path = str(self.folder / name)
            self.problems.append(Problem(path, number, message, Reason.JOURNAL))
        return None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
