"""Ring the file that the client watches when its session has mail worth waking for."""

import time
from datetime import datetime

from mesh.briefing.mailbox import Mailbox
from mesh.hooks.wake import is_too_soon, worth_waking
from mesh.runtime.sessions import find_session
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace

_RINGS = 3
_SECONDS_BETWEEN_RINGS = 2.0


class Bell:
    """Rings again if no hook answers, since a ring before the client's watch begins is lost."""

    def __init__(self, workspace: Workspace, mailbox: Mailbox, client: int) -> None:
        self._workspace, self._mailbox, self._client = workspace, mailbox, client
        self._settled: tuple[object, datetime] | None = None
        self._ringing: tuple[object, int, float] = (None, 0, 0.0)

    def unsettle(self) -> None:
        self._settled = None

    def consider(self, now: datetime) -> None:
        workspace, state = self._workspace, self._workspace.state
        world = (state, state.revision)
        if state.paused or (self._settled and self._settled[0] == world and now < self._settled[1]):
            return
        session = find_session(workspace.home, self._client)
        dialog = state.directory.get(session.dialog if session else None)
        context = state.deliveries.context(session.id) if session else None
        if not (session and dialog and context):
            return
        unheard = self._mailbox.unheard(dialog, context, now, Trees(workspace, 0.3))
        waking = worth_waking(session, unheard, workspace.settings_for(dialog).delivery, now)
        mail = [(notice.key, notice.version) for notice in waking]
        rings, last = self._ringing[1:] if mail == self._ringing[0] else (0, 0.0)
        if not mail or rings >= _RINGS:
            self._settled = (world, self._mailbox.next_change(dialog, now))
        elif is_too_soon(session, waking, now):
            return
        elif not rings or time.monotonic() - last >= _SECONDS_BETWEEN_RINGS:
            session.bell(workspace.home).write_text(f"{now.isoformat()}\n", encoding="utf-8")
            self._ringing = (mail, rings + 1, time.monotonic())
