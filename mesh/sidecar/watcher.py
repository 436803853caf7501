"""Keep the catalog current for everyone. The sidecar that holds the watch lock runs this."""

import contextlib
import os
import select
import socket
import threading
import time
from collections.abc import Callable

from mesh.runtime import sockets
from mesh.runtime.home import Home
from mesh.runtime.logs import log, log_failure
from mesh.settings.sections import Settings
from mesh.sidecar.file_events import FileEvents
from mesh.sidecar.watch_files import POLLING, SOCKET
from mesh.workspace import watched
from scanner.dialogs.directory import Dialog
from scanner.files import mtime_ns
from scanner.notes.catalog import Catalog
from scanner.notes.folders import Folder

_BATCH_SECONDS = 0.03
_FINISHED_WHEN_IDLE = 50
_FINISHED_WHEN_BUSY = 10
_LOOK_SECONDS = 2.0
_POLL_SECONDS = 1.0
_RESCAN_SECONDS = 600.0
_SLEEP_SECONDS = 5.0


class Watcher(threading.Thread):
    """Parses in its own thread, so that a first scan holds up no hook."""

    def __init__(
        self, home: Home, world: tuple[Settings, list[Dialog]], on_change: Callable[[], None]
    ) -> None:
        super().__init__(name="watcher", daemon=True)
        self._home, self._world, self._on_change = home, world, on_change
        self._server = sockets.listen(home.run / SOCKET)
        self._server.setblocking(False)
        self._alarm, self._alarm_cord = socket.socketpair()
        self._alarm_cord.setblocking(False)
        self._catalog = Catalog(home.catalog)
        self._file_events: FileEvents | None = None
        self._is_polling = False
        self._folders: list[Folder] = []
        self._landmarks: dict[str, int | None] = {}
        self._linked: dict[str, int | None] = {}
        self._scanned: tuple[object, float, float] = (None, 0.0, 0.0)
        self._listed: object = None
        self._finished_at = time.monotonic()

    def follow(self, world: tuple[Settings, list[Dialog]]) -> None:
        if world != self._world:
            self._world = world
            self._alert()

    def run(self) -> None:
        asking: list[socket.socket] = []
        is_idle = False
        while True:
            has_more = False
            try:
                self._catch_up()
                if is_idle:
                    has_more = self._finish_notes(_FINISHED_WHEN_IDLE)
                elif not asking and time.monotonic() - self._finished_at > _LOOK_SECONDS:
                    # A mesh that is never idle must get through them too, if slowly.
                    self._finish_notes(_FINISHED_WHEN_BUSY)
            except Exception:
                log_failure(self._home, "sidecar")
                self._scanned = (None, 0.0, 0.0)
            for connection in asking:
                with connection, contextlib.suppress(OSError):
                    connection.send(b"k")
            is_idle = not self._wait(0 if has_more else self._pause())
            asking = self._accept()

    def _pause(self) -> float:
        return _LOOK_SECONDS if self._file_events and not self._is_polling else _POLL_SECONDS

    def _wait(self, seconds: float) -> bool:
        """Sleep until there is something to do, and say whether there is."""
        ready = select.select([self._server, self._alarm], [], [], seconds)[0]
        if self._alarm in ready:
            select.select([self._server], [], [], _BATCH_SECONDS)
            self._alarm.recv(1 << 20)
        return bool(ready)

    def _accept(self) -> list[socket.socket]:
        """Return who is waiting for us to catch up."""
        asking = []
        with contextlib.suppress(OSError):
            while True:
                asking.append(self._server.accept()[0])
        return asking

    def _alert(self) -> None:
        with contextlib.suppress(OSError):
            self._alarm_cord.send(b".")

    def _catch_up(self) -> None:
        reader = watched.Reader(self._world[0].limits)
        # Events can come half a second late, but a folder's own mtime is never behind.
        moved = {path for path, mtime in self._landmarks.items() if mtime_ns(path) != mtime}
        self._landmarks |= {path: mtime_ns(path) for path in moved}
        dirty, lost_events = self._file_events.drain() if self._file_events else (set(), False)
        has_new_folders = self._relist(moved, lost_events)
        edition = (self._catalog.cursor().catalog, reader.edition)

        if lost_events or has_new_folders or self._missed(moved, dirty) or self._is_due(edition):
            changed = self._scan(reader, edition)
        else:
            for folder in self._folders:
                if folder.is_checkout and folder.path in moved:
                    dirty.update(file for file, _ in folder.walk())
            changed = self._catalog.update(
                dirty, self._folders, reader, edition=reader.edition, skim=reader.skim
            )
        if changed:
            self._on_change()

    def _finish_notes(self, most: int) -> bool:
        reader = watched.Reader(self._world[0].limits)
        had_any = self._catalog.finish(reader, edition=reader.edition, most=most)
        self._finished_at = time.monotonic()
        if had_any:
            self._on_change()
        return had_any

    def _note_folders(self) -> set[str]:
        return {folder.path for folder in self._folders if not folder.is_checkout}

    def _relist(self, moved: set[str], lost_events: bool) -> bool:
        """List the watched folders again if they may have changed, and say whether they had."""
        world = self._world
        if lost_events or world != self._listed or moved - self._note_folders():
            return self._list_folders(world)
        return False

    def _missed(self, moved: set[str], dirty: set[str]) -> bool:
        """Whether something changed that the events about the files ``dirty`` don't explain."""
        explained = {os.path.dirname(file) for file in dirty}
        if (moved & self._note_folders()) - explained:
            return True
        if any(mtime_ns(path) != mtime for path, mtime in self._linked.items()):
            return True
        return any(os.path.islink(file) for file in dirty)

    def _is_due(self, edition: object) -> bool:
        scanned_edition, scanned_at, clock_gap = self._scanned
        if self._is_polling or edition != scanned_edition:
            return True
        has_slept = abs(time.time() - time.monotonic() - clock_gap) > _SLEEP_SECONDS
        return has_slept or time.monotonic() - scanned_at > _RESCAN_SECONDS

    def _scan(self, reader: watched.Reader, edition: object) -> bool:
        clock_gap = time.time() - time.monotonic()
        heard = () if self._is_polling else self._folders
        self._linked = {path: mtime_ns(path) for folder in heard for path in folder.linked()}
        changed = self._catalog.scan(
            self._folders,
            reader,
            edition=reader.edition,
            skim=reader.skim,
            progress=lambda *_: self._on_change(),
        )
        self._scanned = (edition, time.monotonic(), clock_gap)
        return changed

    def _list_folders(self, world: tuple[Settings, list[Dialog]]) -> bool:
        """Find the folders again, and say whether they differ."""
        landmarks = {path: mtime_ns(path) for path in watched.landmarks(self._home, *world)}
        before, self._folders = self._folders, watched.watched_folders(self._home, *world)
        fresh = {folder.path: mtime_ns(folder.path) for folder in self._folders}
        self._landmarks = (
            fresh | landmarks | {p: self._landmarks[p] for p in fresh if p in self._landmarks}
        )
        self._listed = world
        return self._listen(world[0].watch.poll) or before != self._folders

    def _listen(self, poll: bool) -> bool:
        is_news, cause = False, "watch.poll is set" if poll else None
        try:
            if not poll:
                self._file_events = self._file_events or FileEvents(self._alert)
                is_news = self._file_events.listen_to(self._folders)
        except OSError as error:
            cause = f"inotify failed: {error}"
        was_polling, self._is_polling = self._is_polling, cause is not None
        marker = self._home.run / POLLING
        if cause and not was_polling:
            log(self._home, "sidecar", f"polling, because {cause}")
            marker.write_text(cause, encoding="utf-8")
        elif not cause:
            marker.unlink(missing_ok=True)
        return is_news or was_polling
