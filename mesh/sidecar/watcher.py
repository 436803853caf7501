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
from mesh.sidecar.leader import POLLING, SOCKET
from mesh.workspace import watched
from scanner.dialogs.directory import Dialog
from scanner.notes.catalog import Catalog
from scanner.notes.folders import Folder

_BATCH_SECONDS = 0.03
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

    def follow(self, world: tuple[Settings, list[Dialog]]) -> None:
        if world != self._world:
            self._world = world
            self._alert()

    def run(self) -> None:
        asking: list[socket.socket] = []
        while True:
            try:
                self._catch_up()
            except Exception:
                log_failure(self._home, "sidecar")
                self._scanned = (None, 0.0, 0.0)
            for connection in asking:
                with connection, contextlib.suppress(OSError):
                    connection.send(b"k")
            asking = self._wait()

    def _wait(self) -> list[socket.socket]:
        """Sleep until there is something to do, and return who is waiting for it."""
        pause = _LOOK_SECONDS if self._file_events and not self._is_polling else _POLL_SECONDS
        ready = select.select([self._server, self._alarm], [], [], pause)[0]
        if self._alarm in ready:
            select.select([self._server], [], [], _BATCH_SECONDS)
            self._alarm.recv(1 << 20)
        asking = []
        with contextlib.suppress(OSError):
            while True:
                asking.append(self._server.accept()[0])
        return asking

    def _alert(self) -> None:
        with contextlib.suppress(OSError):
            self._alarm_cord.send(b".")

    def _catch_up(self) -> None:
        world = self._world
        reader = watched.Reader(world[0].limits)
        # Events can come half a second late, but a folder's own mtime is never behind.
        moved = {path for path, mtime in self._landmarks.items() if _mtime(path) != mtime}
        self._landmarks |= {path: _mtime(path) for path in moved}
        dirty, must_scan = self._file_events.drain() if self._file_events else (set(), False)
        notes = {folder.path for folder in self._folders if not folder.is_checkout}
        if must_scan or world != self._listed or moved - notes:
            must_scan |= self._list_folders(world)
        must_scan |= bool(moved & notes - {os.path.dirname(file) for file in dirty})
        must_scan |= any(_mtime(path) != mtime for path, mtime in self._linked.items())
        must_scan |= any(os.path.islink(file) for file in dirty)
        clock_gap, identity = time.time() - time.monotonic(), self._catalog.cursor().catalog
        edition, scanned_at, old_gap = self._scanned
        if (
            must_scan
            or self._is_polling
            or edition != (identity, reader.edition)
            or abs(clock_gap - old_gap) > _SLEEP_SECONDS
            or time.monotonic() - scanned_at > _RESCAN_SECONDS
        ):
            heard = () if self._is_polling else self._folders
            self._linked = {path: _mtime(path) for folder in heard for path in folder.linked()}
            changed = self._catalog.scan(
                self._folders, reader, edition=reader.edition, progress=lambda *_: self._on_change()
            )
            self._scanned = ((identity, reader.edition), time.monotonic(), clock_gap)
        else:
            roots = (f for f in self._folders if f.is_checkout and f.path in moved)
            dirty |= {file for root in roots for file, _ in root.walk()}
            changed = self._catalog.update(dirty, self._folders, reader, edition=reader.edition)
        if changed:
            self._on_change()

    def _list_folders(self, world: tuple[Settings, list[Dialog]]) -> bool:
        """Find the folders again, and say whether they differ."""
        landmarks = {path: _mtime(path) for path in watched.landmarks(self._home, *world)}
        before, self._folders = self._folders, watched.watched_folders(self._home, *world)
        fresh = {folder.path: _mtime(folder.path) for folder in self._folders}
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


def _mtime(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None
