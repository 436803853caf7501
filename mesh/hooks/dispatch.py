"""Answer one hook event: run its handlers, and spell their reply as the client expects."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from mesh.briefing.compose import Briefing, compose
from mesh.briefing.mailbox import Mailbox
from mesh.hook_context import HookContext
from mesh.hooks.session import attend
from mesh.hooks.table import BRIEFED, EVEN_WHEN_PAUSED, HANDLERS
from mesh.reconcile import reconcile
from mesh.runtime.logs import log_failure
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, now
from scanner.journal import records
from scanner.journal.records import Record

_TREE_SECONDS = 0.6


@dataclass(frozen=True, slots=True)
class Answer:
    status: int = 0
    text: str = ""
    """For stdout; with status 2, for stderr."""
    receipts: tuple[Record, ...] = ()
    """To journal once the text has been printed, and not before."""


@dataclass(frozen=True, slots=True)
class Dispatcher:
    """Answers the events of one client. ``catch_up`` brings the catalog up to date."""

    workspace: Workspace
    mailbox: Mailbox
    client: int
    catch_up: Callable[[], None]

    def answer(self, payload: bytes, environ: Mapping[str, str]) -> Answer:
        event = _parse(payload)
        if event is None:
            return Answer()
        workspace, name = self.workspace, event["hook_event_name"]
        workspace.refresh()
        session = attend(workspace, self.client, event, environ)
        before = session.to_json() if session.id else None
        session.id = event["session_id"]
        dialog = workspace.state.directory.get(session.dialog)
        assert dialog
        session.dialog = dialog.id
        if name in BRIEFED and not workspace.state.paused:
            self._guarded(self.catch_up)
            self._guarded(lambda: reconcile(workspace, now()))
        trees = Trees(workspace, _TREE_SECONDS)
        turn = HookContext(workspace, self.mailbox, session, dialog, event, environ, now(), trees)
        handlers = () if workspace.state.paused else HANDLERS[name]
        for handler in (*EVEN_WHEN_PAUSED.get(name, ()), *handlers):
            self._guarded(lambda: handler(turn))  # noqa: B023
        if session.to_json() != before:
            self._guarded(lambda: session.save(workspace.home))
        return _spell(turn)

    def _guarded(self, work: Callable[[], object]) -> None:
        """One part that fails, on a full disk say, must not cost the session the others."""
        try:
            work()
        except Exception:
            log_failure(self.workspace.home, "sidecar")


def _parse(payload: bytes) -> dict[str, Any] | None:
    try:
        event = json.loads(payload.decode(errors="replace"))
        is_known = event["hook_event_name"] in HANDLERS and isinstance(event["session_id"], str)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
    return dict(event) if is_known else None


def _spell(turn: HookContext) -> Answer:
    if turn.wake:
        return Answer(2, turn.wake)
    briefing = Briefing()
    if turn.notices:
        briefing = compose(
            turn.workspace, turn.notices, turn.settings.briefing.characters, turn.trees
        )
    output: dict[str, Any] = {}
    specific: dict[str, Any] = {"watchPaths": turn.watch_paths} if turn.watch_paths else {}
    if briefing.text and turn.name == "Stop":
        output = {"decision": "block", "reason": briefing.text}
    elif briefing.text:
        specific["additionalContext"] = briefing.text
    if turn.decision:
        specific["permissionDecision"], specific["permissionDecisionReason"] = turn.decision
    if specific:
        output["hookSpecificOutput"] = {"hookEventName": turn.name, **specific}
    if lines := [notice.for_person for notice in briefing.told if notice.for_person]:
        output["systemMessage"] = "Dialog Mesh: " + "\n".join(lines[:5])
    receipts = list(briefing.to_queue)
    is_first_prompt = turn.name == "UserPromptSubmit" and turn.context.unread
    if (briefing.shown or is_first_prompt) and not turn.is_subagent:
        receipts.append(
            records.Shown(
                session=turn.session.id,
                dialog=turn.dialog.id,
                at_start=turn.name == "SessionStart",
                items=briefing.shown,
            )
        )
    return Answer(0, json.dumps(output, ensure_ascii=False) if output else "", tuple(receipts))
