"""The journal: append-only JSON Lines, one file per host. State is a fold of it."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from scanner.files import naming
from scanner.problems import Problem, Reason

Record = dict[str, Any]

T = TypeVar("T")

VERSION = 1


def build(kind: type[T], record: Record, /, **given: Any) -> T:
    """Make a dataclass from a record. Keys that a later version added are left aside."""
    values = {
        name: tuple(value) if isinstance(value := record[name], list) else value
        for name in kind.__dataclass_fields__  # type: ignore[attr-defined]
        if name in record
    }
    return kind(**values | given)


class Journal:
    """Appends records, and reads the ones that it has not handed out yet."""

    def __init__(self, folder: Path, host: str) -> None:
        self.folder = folder
        self.host = host
        self.problems: list[Problem] = []
        self._own = re.sub(r"[^\w.-]", "_", host) + ".jsonl"
        self._read: dict[str, tuple[int, int]] = {}

    def append(self, records: Sequence[Record], now: datetime) -> None:
        """Write ``records``, each with a ``kind``. The caller holds the journal's lock."""
        stamp = {"at": now.isoformat(), "host": self.host}
        lines = "".join(
            json.dumps({"v": VERSION, "id": os.urandom(8).hex(), **stamp, **record}) + "\n"
            for record in records
        )
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = self.folder / self._own
        with naming(path), open(path, "a+b", opener=_private) as file:
            size = file.tell()
            torn = size and os.pread(file.fileno(), 1, size - 1) != b"\n"
            file.write((b"\n" if torn else b"") + lines.encode())
            file.flush()
            if any(record["kind"] not in ("shown", "ran") for record in records):
                os.fsync(file.fileno())

    @property
    def size(self) -> int:
        """How many bytes have been read."""
        return sum(offset for offset, _ in self._read.values())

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
                    if record := self._decode(line, name, number):
                        yield record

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

    def _decode(self, line: bytes, name: str, number: int) -> Record | None:
        try:
            record = json.loads(line.decode())
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict) and isinstance(record.get("kind"), str) and "at" in record:
            return record
        if line.strip():
            message = "this line is torn and was skipped; the lines around it are read."
            self.problems.append(Problem(str(self.folder / name), number, message, Reason.JOURNAL))
        return None


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
