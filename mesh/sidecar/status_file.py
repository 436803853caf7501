"""Keep a session's status line in a file, so that printing it costs one read."""

import contextlib
import os
from datetime import datetime, timedelta

from mesh.briefing.mailbox import Mailbox
from mesh.reports.status_line import TREE_SECONDS, contracts_of, line_for
from mesh.runtime.sessions import Session, find_session
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.files import write_atomically

_LONGEST_REST = timedelta(minutes=1)


class StatusFile:
    def __init__(self, workspace: Workspace, mailbox: Mailbox, client: str) -> None:
        self._workspace, self._mailbox, self._client = workspace, mailbox, client
        self._path = workspace.home.run / f"status-{client}"
        self._session_file = str(workspace.home.run / f"session-{client}.json")
        self._session: tuple[int, Session | None] = (0, None)
        self._settled: tuple[object, datetime, datetime] | None = None

    def update(self, now: datetime) -> None:
        """Rewrite the status line's file if it has changed.

        With nothing changed, this costs one ``stat``.
        """
        workspace, state, session = self._workspace, self._workspace.state, self._current_session()
        dialog = state.directory.get(session.dialog if session else None)
        if not (session and dialog):
            return
        context = state.deliveries.context(session.id)
        world = (state, state.revision, dialog, context and (context.began, dict(context.shown)))
        if (
            self._settled
            and self._settled[0] == world
            and self._settled[1] <= now < self._settled[2]
        ):
            return
        trees = Trees(workspace, TREE_SECONDS)
        unheard = self._mailbox.unheard(dialog, context, now, trees) if context else []
        line = line_for(workspace, dialog, now, len(unheard))
        moments = [contract.deadline for contract in contracts_of(workspace, dialog, now)]
        moments += state.deliveries.snooze_ends()
        until = min([now + _LONGEST_REST, *(m for m in moments if m and m >= now)])
        self._settled = (world, now, until)
        # A full disk is no reason to fail the sidecar's round.
        with contextlib.suppress(OSError):
            write_atomically(self._path, f"{os.getpid()}\n{line}")

    def _current_session(self) -> Session | None:
        try:
            stamp = os.stat(self._session_file).st_mtime_ns
        except OSError:
            return None
        if stamp != self._session[0]:
            self._session = (stamp, find_session(self._workspace.home, self._client))
        return self._session[1]
