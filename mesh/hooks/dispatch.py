"""Answer one hook event: run its handlers, and put what they return into one reply."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from mesh.agents import AGENTS, DEFAULT
from mesh.briefing.compose import Briefing, compose
from mesh.briefing.mailbox import Mailbox
from mesh.briefing.notices import Notice
from mesh.events import (
    Decision,
    Event,
    Prompted,
    Remark,
    Reply,
    SessionEnded,
    SessionStarted,
    ToolFinished,
    ToolRequested,
    Wake,
    Watch,
)
from mesh.hook_context import Effect, Handler, HookContext, Hooks
from mesh.hooks.session import session_of
from mesh.hooks.table import BRIEFED, CLOSING, EVEN_WHEN_PAUSED, HANDLERS
from mesh.reconcile import reconcile
from mesh.registry import EXTENSIONS
from mesh.runtime.logs import log_failure
from mesh.runtime.sessions import Session, clear_session, pid_of
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, now
from scanner.journal.records import Record, Shown, WaitingChanged

_TREE_SECONDS = 0.6
_MOST_LINES_FOR_THE_PERSON = 5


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
    client: str
    catch_up: Callable[[], None]

    def answer(
        self,
        data: bytes,
        environ: Mapping[str, str],
        ask_for_time: Callable[[], None] | None = None,
    ) -> Answer:
        agent, payload = AGENTS.get(environ.get("MESH_AGENT", ""), DEFAULT), _parse(data)
        event = agent.read_event(payload, agent.own_variables(pid_of(self.client), environ))
        workspace = self.workspace
        if isinstance(event, SessionEnded):
            clear_session(workspace.home, self.client)
        if event is None or isinstance(event, SessionEnded):
            return Answer()
        workspace.refresh()
        session, dialog = session_of(workspace, self.client, event.origin)
        before = session.to_json() if session.id else None
        was_waiting = session.waiting
        session.id, session.dialog = event.origin.session, dialog.id
        session.heard_at = now().timestamp() // 60 * 60
        if isinstance(event, BRIEFED) and not workspace.state.paused:
            with self._guarded():
                self.catch_up()
            with self._guarded():
                reconcile(workspace, now())
        trees = Trees(workspace, _TREE_SECONDS, ask_for_time)
        hook = HookContext(workspace, self.mailbox, session, dialog, event.origin, now(), trees)
        effects = self._run_handlers(hook, event)
        briefing = _briefing(hook)
        if not agent.hears_before_tools:
            _carry_past_the_tool(session, event, briefing)
        if session.to_json() != before:
            with self._guarded():
                session.save(workspace.home)
                if session.waiting != was_waiting:
                    workspace.record_or_hold(WaitingChanged())
                    workspace.announce()
        status, text = agent.spell_reply(payload, _reply(briefing, effects))
        return Answer(status, text, _receipts(hook, event, briefing))

    def _run_handlers(self, hook: HookContext, event: Event) -> list[Effect]:
        """Put unheard notices into ``hook.told``, and return the other effects."""
        effects: list[Effect] = []
        for handler in self._handlers(hook, event):
            with self._guarded():
                for effect in handler(hook, event) or ():
                    if not isinstance(effect, Notice):
                        effects.append(effect)
                    elif hook.is_unheard(effect):
                        hook.told += (effect,)
        return effects

    def _handlers(self, hook: HookContext, event: Event) -> Iterator[Handler]:
        """Yield the handlers in order. Which extensions join depends on what the core found."""
        kind = type(event)
        if self.workspace.state.paused:
            yield from (one for one in HANDLERS.get(kind, ()) if one in EVEN_WHEN_PAUSED)
            return
        yield from HANDLERS.get(kind, ())
        extensions = self._extension_hooks(hook, event)
        for hooks in extensions:
            yield from hooks.early.get(kind, ())
        for hooks in extensions:
            yield from hooks.main.get(kind, ())
        for hooks in extensions:
            yield from hooks.late.get(kind, ())
        yield from CLOSING.get(kind, ())

    def _extension_hooks(self, hook: HookContext, event: Event) -> list[Hooks]:
        """Load the extensions' handlers; for a briefing, only of those that are in use."""
        found = []
        for extension in EXTENSIONS:
            with self._guarded():
                if not isinstance(event, BRIEFED) or extension.is_used(hook, event):
                    found.append(extension.load("hooks").HOOKS)
        return found

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Log an error in the block, and go on.

        One part that fails, on a full disk say, must not cost the session the others.
        """
        try:
            yield
        except Exception:
            log_failure(self.workspace.home, "sidecar")


def _parse(data: bytes) -> Mapping[str, object]:
    try:
        payload = json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return {}
    return payload if isinstance(payload, dict) else {}


def _briefing(hook: HookContext) -> Briefing:
    if not hook.told:
        return Briefing()
    return compose(hook.workspace, hook.told, hook.settings.briefing.characters, hook.trees)


def _carry_past_the_tool(session: Session, event: Event, briefing: Briefing) -> None:
    if isinstance(event, ToolRequested):
        session.carried, briefing.text = session.carried + briefing.text, ""
    elif isinstance(event, ToolFinished | Prompted):
        session.carried, briefing.text = "", session.carried + briefing.text


def _reply(briefing: Briefing, effects: list[Effect]) -> Reply:
    decisions = [effect for effect in effects if isinstance(effect, Decision)]
    wakes = [effect for effect in effects if isinstance(effect, Wake)]
    lines = [notice.for_person for notice in briefing.told if notice.for_person]
    lines += [effect.text for effect in effects if isinstance(effect, Remark)]
    return Reply(
        briefing=briefing.text,
        for_person="Dialog Mesh: " + "\n".join(lines[:_MOST_LINES_FOR_THE_PERSON]) if lines else "",
        # A denial goes before a question.
        decision=min(decisions, key=lambda decision: decision.may_ask, default=None),
        wake=wakes[0] if wakes else None,
        watches=tuple(effect for effect in effects if isinstance(effect, Watch)),
    )


def _receipts(hook: HookContext, event: Event, briefing: Briefing) -> tuple[Record, ...]:
    """Return the records to journal once the reply has been printed.

    What a session was handed at its start counts as read only at its first prompt.
    """
    is_first_prompt = isinstance(event, Prompted) and bool(hook.context.unread)
    if hook.is_subagent or not (briefing.shown or is_first_prompt):
        return tuple(briefing.to_queue)
    shown = Shown(
        session=hook.session.id,
        dialog=hook.dialog.id,
        at_start=isinstance(event, SessionStarted),
        items=briefing.shown,
    )
    return (*briefing.to_queue, shown)
