"""Wake the session when it has mail worth waking for: by a file that it watches, or a command."""

import subprocess
import threading
import time
from datetime import datetime

from mesh.agents import AGENTS
from mesh.agents.agent import Waking
from mesh.briefing.mailbox import Mailbox
from mesh.briefing.notices import Notice
from mesh.hooks.wake import count_wake, is_too_soon, worth_waking
from mesh.runtime.logs import log
from mesh.runtime.sessions import Session, find_session
from mesh.settings.sections import DeliverySettings
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace

_RINGS = 3
_SECONDS_BETWEEN_RINGS = 2.0


class Bell:
    """Rings again if no hook answers, since a ring before the client's watch begins is lost."""

    def __init__(self, workspace: Workspace, mailbox: Mailbox, client: str) -> None:
        self._workspace, self._mailbox, self._client = workspace, mailbox, client
        self._settled: tuple[object, datetime] | None = None
        self._ringing: tuple[object, int, float] = (None, 0, 0.0)

    def unsettle(self) -> None:
        self._settled = None

    def consider(self, now: datetime) -> None:
        workspace, state = self._workspace, self._workspace.state
        world = (state, state.revision)
        if state.paused or self._is_settled(world, now):
            return
        session = find_session(workspace.home, self._client)
        dialog = state.directory.get(session.dialog if session else None)
        context = state.deliveries.context(session.id) if session else None
        if not (session and dialog and context):
            return
        unheard = self._mailbox.unheard(dialog, context, now, Trees(workspace, 0.3))
        settings = workspace.settings_for(dialog).delivery
        waking = worth_waking(session, unheard, settings, now)
        mail = [(notice.key, notice.version) for notice in waking]
        rings, last = self._ringing[1:] if mail == self._ringing[0] else (0, 0.0)
        if not mail or rings >= _RINGS:
            self._settled = (world, self._mailbox.next_change(dialog, now))
        elif is_too_soon(session, waking, now):
            return
        elif AGENTS[session.agent].waking is Waking.BY_COMMAND:
            self._run_command(session, unheard, settings, now)
        elif not rings or time.monotonic() - last >= _SECONDS_BETWEEN_RINGS:
            session.bell(workspace.home).write_text(f"{now.isoformat()}\n", encoding="utf-8")
            self._ringing = (mail, rings + 1, time.monotonic())

    def _is_settled(self, world: object, now: datetime) -> bool:
        """Say whether nothing has changed, and no deadline passed, since there was no mail."""
        return self._settled is not None and self._settled[0] == world and now < self._settled[1]

    def _run_command(
        self, session: Session, unheard: list[Notice], settings: DeliverySettings, now: datetime
    ) -> None:
        """Wake an idle session by its agent's command.

        A busy session hears at its next tool call, and a queued turn would then be wasted.
        """
        home = self._workspace.home
        argv = None if session.busy else AGENTS[session.agent].wake_command(home, session)
        if argv is None:
            return
        count_wake(session, unheard, settings, now)
        session.save(home)
        threading.Thread(target=self._wait_for, args=(argv,), daemon=True).start()

    def _wait_for(self, argv: list[str]) -> None:
        try:
            subprocess.run(
                argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True
            )
        except (OSError, subprocess.SubprocessError) as error:
            log(self._workspace.home, "skipped", f"a wake: {error}")
