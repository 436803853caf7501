"""Hear of changed files from the kernel, and keep only their paths."""

import contextlib
import os
import threading
from collections.abc import Callable

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from scanner.notes.folders import Folder

_WANTED: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class FileEvents(events.FileSystemEventHandler):
    """Collects dirty paths. ``alert`` is called, from another thread, when there are new ones."""

    def __init__(self, alert: Callable[[], None]) -> None:
        self._alert = alert
        self._observer = Observer(timeout=60)
        self._observer.start()
        self._watches: dict[Folder, tuple[ObservedWatch, int]] = {}
        self._lock = threading.Lock()
        self._dirty: set[str] = set()
        self._reshaped: set[str] = set()

    def listen_to(self, folders: list[Folder]) -> bool:
        """Watch exactly ``folders``, and say whether that was news. Raises if inotify runs out."""
        inodes = {}
        for folder in folders:
            with contextlib.suppress(OSError):
                inodes[folder] = os.stat(folder.path).st_ino
        gone = [
            folder for folder, (_, inode) in self._watches.items() if inodes.get(folder) != inode
        ]
        for folder in gone:
            self._drop(folder)
        new = inodes.keys() - self._watches.keys()
        for folder in new:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                watch = self._observer.schedule(
                    self, folder.path, recursive=not folder.is_checkout, event_filter=_WANTED
                )
                self._watches[folder] = (watch, inodes[folder])
        return bool(gone or new)

    def drain(self) -> tuple[set[str], bool]:
        """Return the dirty files, and whether only a full scan can tell what changed."""
        with self._lock:
            dirty, reshaped = self._dirty, self._reshaped
            self._dirty, self._reshaped = set(), set()
        # A folder that is deleted and made again can get its old inode back, but not its watch.
        # And only a new watch reports that inotify has no room for a new subfolder.
        for folder in [f for f in self._watches if any(_is_part(f, path) for path in reshaped)]:
            self._drop(folder)
        return dirty, bool(reshaped)

    def dispatch(self, event: events.FileSystemEvent) -> None:
        paths = {os.fsdecode(path) for path in (event.src_path, event.dest_path) if path}
        is_lost = isinstance(event, events.EventsLostEvent)
        if event.is_directory and not is_lost:
            # Build tools make and remove folders at a checkout's root all day.
            paths = {
                p
                for p in paths
                if Folder(os.path.dirname(p), True) not in self._watches or self._is_watched(p)
            }
        elif not is_lost:
            paths = {path for path in paths if path[-3:].lower() == ".md"}
        if paths:
            with self._lock:
                (self._reshaped if event.is_directory or is_lost else self._dirty).update(paths)
            self._alert()

    def _is_watched(self, path: str) -> bool:
        return Folder(path) in self._watches or Folder(path, True) in self._watches

    def _drop(self, folder: Folder) -> None:
        with contextlib.suppress(KeyError, OSError):
            self._observer.unschedule(self._watches.pop(folder)[0])


def _is_part(folder: Folder, path: str) -> bool:
    return path == folder.path or (not folder.is_checkout and path.startswith(folder.path + os.sep))
