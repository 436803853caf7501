"""Make a folder hold exactly the given contents, writing only what differs.

This is how a copy can outlast its run. Whatever the run changed, added or removed is put right
before the next one, since we remember each file as we wrote it.
"""

import hashlib
import os
import shutil
import stat
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from scanner.files import write_atomically
from verify.run.copy.contents import Entry, File, Folder, Link, Text, content_of, stamp_of


class Mirror:
    """Keeps the folder ``root`` as it should be. ``record`` must lie where no run can write."""

    def __init__(self, root: Path, record: Path) -> None:
        self._root = root
        self._record = record
        self._known: dict[str, str] = {}
        """By name: the stamp of a file's source, and that of the file as we left it."""
        with suppress(OSError, msgspec.DecodeError):
            self._known = msgspec.json.decode(record.read_bytes(), type=dict[str, str])

    def update(
        self, wanted: Folder, keeps_time: Callable[[str], bool], *, prune: bool = True
    ) -> list[str]:
        """Make the folder hold ``wanted``, and return the names of the files written.

        Without ``prune``, other files may stay.
        """
        self._root.mkdir(parents=True, exist_ok=True)
        self._root.chmod(0o700)
        update = _Update(self._known, keeps_time, prune)
        update.folder(wanted, str(self._root), "")
        known = update.known if prune else self._known | update.known
        if known != self._known:
            self._known = known
            write_atomically(self._record, msgspec.json.encode(known))
        return update.written


class _Update:
    def __init__(
        self, before: dict[str, str], keeps_time: Callable[[str], bool], prune: bool
    ) -> None:
        self.known: dict[str, str] = {}
        self.written: list[str] = []
        self._before = before
        self._keeps_time = keeps_time
        self._prune = prune
        self._now = time.time_ns()

    def folder(self, wanted: Folder, path: str, prefix: str) -> None:
        present = set(os.listdir(path))
        if self._prune:
            for name in present - wanted.keys():
                remove(Path(path, name))
        for name, entry in wanted.items():
            inner = f"{path}/{name}"
            status = os.lstat(inner) if name in present else None
            self._entry(entry, inner, prefix + name, status)

    def _entry(self, entry: Entry, path: str, name: str, status: os.stat_result | None) -> None:
        if isinstance(entry, dict):
            _make_folder(path, status)
            self.folder(entry, path, f"{name}/")
            return
        # A name needn't be valid text, and JSON must be.
        key, stamp = ascii(name), _stamp(entry)
        if status and self._before.get(key) == f"{stamp} {stamp_of(status)}":
            self.known[key] = self._before[key]
            return
        if status:
            remove(Path(path))
        self.written.append(name)
        # Its source may have gone since it was described.
        with suppress(FileNotFoundError, NotADirectoryError):
            _write(entry, path, None if self._keeps_time(name) else self._now)
            self.known[key] = f"{stamp} {stamp_of(os.lstat(path))}"


def remove(path: Path) -> None:
    """Remove whatever is at ``path``, without following links."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Tests and Go's module cache leave read-only folders.
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)


def _make_folder(path: str, status: os.stat_result | None) -> None:
    if status and stat.S_ISDIR(status.st_mode):
        if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(path, 0o755)
        return
    if status:
        os.unlink(path)
    os.mkdir(path)


def _stamp(entry: File | Text | Link) -> str:
    if isinstance(entry, File):
        return entry.stamp
    if isinstance(entry, Link):
        return ascii(entry.target)
    return f"{hashlib.sha256(entry.content).hexdigest()} {entry.mode}"


def _write(entry: File | Text | Link, path: str, time_ns: int | None) -> None:
    """Create ``entry`` at ``path``.

    With no ``time_ns``, a file keeps its source's time, by which make decides what to build.
    """
    if isinstance(entry, Link):
        os.symlink(entry.target, path)
        return
    if isinstance(entry, Text):
        Path(path).write_bytes(entry.content)
        os.chmod(path, entry.mode)
        return
    status = os.stat(entry.source)
    # Bare descriptors: for thousands of small files, file objects cost more than the copying.
    with ExitStack() as stack:
        mode = stat.S_IMODE(status.st_mode) | stat.S_IWUSR
        writer = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        stack.callback(os.close, writer)
        if entry.edit:
            _write_all(writer, content_of(entry))
        else:
            reader = os.open(entry.source, os.O_RDONLY)
            stack.callback(os.close, reader)
            while block := os.read(reader, 1 << 18):
                _write_all(writer, block)
        modified = time_ns or status.st_mtime_ns
        os.utime(writer, ns=(modified, modified))


def _write_all(descriptor: int, block: bytes) -> None:
    while block:
        block = block[os.write(descriptor, block) :]
