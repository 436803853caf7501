"""The sidecar's loop: answer hooks, and between them look at what has changed."""

import contextlib
import os
import select
import socket
import time
from pathlib import Path

from mesh import client
from mesh.briefing.mailbox import Mailbox
from mesh.client.mesh_hook import MORE_TIME
from mesh.hooks.dispatch import Dispatcher
from mesh.reconcile import reconcile
from mesh.runtime import processes, sockets
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.sessions import find_session
from mesh.sidecar.bell import Bell
from mesh.sidecar.chores import Chores
from mesh.sidecar.leader import Leader
from mesh.sidecar.status_file import StatusFile
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace, now, watched
from scanner.errors import Busy

_TICK_SECONDS = 2.0
"""News comes by a poke. The tick is for deadlines, and for pokes that were lost."""
_LOCK_SECONDS = 0.3
_FAILED = b"\1"
"""Has the hook client do without us, so that the deny rules still hold."""


class Sidecar:
    def __init__(self, home: Home, session: str) -> None:
        self._home, self._client = home, session
        self._path = home.run / f"sidecar-{session}.sock"
        self._server = sockets.listen(self._path)
        self._socket_file = self._path.stat()
        self._workspace = workspace = Workspace(home, _LOCK_SECONDS)
        mailbox = Mailbox(workspace)
        self._leader = Leader(workspace, lambda: sockets.poke(self._path))
        self._dispatcher = Dispatcher(workspace, mailbox, session, self._leader.catch_up)
        self._bell, self._chores = Bell(workspace, mailbox, session), Chores(workspace)
        self._status_file = StatusFile(workspace, mailbox, session)
        self._dialog: str | None = None
        self._has_news = False
        processes.register(home, "sidecar", client=session)

    def serve(self) -> None:
        """Return when this sidecar should make way for another."""
        looked = time.monotonic()
        while True:
            pause = 0 if self._has_news else max(looked + _TICK_SECONDS - time.monotonic(), 0)
            try:
                is_called = bool(select.select([self._server], [], [], pause)[0])
                if is_called and not self._take_call():
                    return
                if not is_called or time.monotonic() - looked > _TICK_SECONDS:
                    looked, self._has_news = time.monotonic(), False
                    if self._is_cut_off():
                        return
                    self._look_around()
            except Exception:
                log_failure(self._home, "sidecar")

    def _is_cut_off(self) -> bool:
        """Say whether our socket's file is gone or is another's.

        After ``run/`` is deleted, the socket at our path may be that of a new sidecar.
        """
        try:
            return not os.path.samestat(self._path.stat(), self._socket_file)
        except FileNotFoundError:
            return True

    def _take_call(self) -> bool:
        with self._server.accept()[0] as connection:
            connection.settimeout(1)
            try:
                origin, *variables = os.fsdecode(sockets.receive(connection)).split("\0")
                payload = sockets.receive(connection)
            except OSError:
                # A call with nothing in it is a poke.
                self._has_news = True
                return True
            if Path(origin).resolve() != Path(client.__file__).resolve().parent:
                self._server.close()
                return False
            self._answer(connection, payload, dict(pair.split("=", 1) for pair in variables))
        return True

    def _answer(self, connection: socket.socket, payload: bytes, environ: dict[str, str]) -> None:
        revision = self._workspace.state.revision

        def ask_for_time() -> None:
            with contextlib.suppress(OSError):
                sockets.send(connection, MORE_TIME)

        try:
            answer = self._dispatcher.answer(payload, environ, ask_for_time)
        except Exception:
            sockets.send(connection, _FAILED)
            raise
        with contextlib.suppress(OSError):
            sockets.send(connection, bytes([answer.status]) + answer.text.encode(errors="replace"))
            if answer.receipts and connection.recv(1) == b"k":
                self._workspace.record_or_hold(*answer.receipts)
        if answer.text:
            self._bell.unsettle()
        if self._workspace.state.revision != revision or self._dialog is None:
            self._has_news = True
            start_verifier(self._workspace)

    def _look_around(self) -> None:
        workspace = self._workspace
        workspace.refresh()
        self._introduce_self()
        is_leader = self._leader.hold()
        if is_leader:
            try:
                reconcile(workspace, now())
            except Busy:
                processes.end_frozen(self._home)
            self._chores.do(now())
        self._bell.consider(now())
        self._status_file.update(now())
        if is_leader:
            workspace.checkpoint()

    def _introduce_self(self) -> None:
        """Once the session's dialog is known, register it and have the model warmed up."""
        from mesh.embedder import client as embedder

        session = None if self._dialog else find_session(self._home, self._client)
        if dialog := self._workspace.state.directory.get(session.dialog if session else None):
            self._dialog = dialog.id
            folders = tuple(folder.path for folder in watched.folders_of(dialog))
            processes.register(self._home, "sidecar", dialog.id, self._client, folders)
            if self._workspace.settings_for(dialog).recall.enabled:
                embedder.start(self._home)
