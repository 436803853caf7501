"""Keep track of what a session is waiting for, so that the person can be told."""

import re

from mesh.events import Event, PermissionAsked, Stopping, Tool, ToolRequested, TurnFailed
from mesh.hook_context import HookContext
from mesh.runtime.sessions import Waiting, WaitingFor
from scanner.text.quote import one_line

_LAST_WORDS = 200
_QUESTION = r"[?？][\s*_)\]\"'`]*+(?:$|\n)|[?？] "


def ends_on_a_question(message: str) -> bool:
    """Say whether a message's last paragraph asks something.

    The options of a question often follow it as a list.
    """
    paragraphs = re.split(r"\n\s*\n", re.sub(r"(?s)```.*?```", "", message[-3000:]).strip())
    if len(paragraphs) > 1 and re.match(r"\s*(?:[-*]|\w[.)]) ", paragraphs[-1]):
        paragraphs.pop()
    return re.search(_QUESTION, paragraphs[-1]) is not None


def note_permission(hook: HookContext, event: PermissionAsked) -> None:
    call = event.call
    if call.tool is not Tool.ASK:
        words = call.command or " ".join((call.name, *call.files))
        _wait(hook, WaitingFor.PERMISSION, words)


def note_call(hook: HookContext, event: ToolRequested) -> None:
    if event.call.tool is Tool.ASK:
        _wait(hook, WaitingFor.QUESTION, event.call.question)
    else:
        end_waiting(hook, event)


def note_last_words(hook: HookContext, event: Stopping) -> None:
    session = hook.session
    session.last_words = one_line(event.message[-2000:])[-_LAST_WORDS:]
    session.stopped_at, session.waiting = hook.now.timestamp(), None
    if not hook.told and ends_on_a_question(event.message):
        _wait(hook, WaitingFor.QUESTION, session.last_words)


def note_failure(hook: HookContext, event: TurnFailed) -> None:
    """The client also reports its own side queries, which fail outside any turn."""
    if hook.session.busy and not hook.is_subagent:
        hook.session.busy, hook.session.stopped_at = False, hook.now.timestamp()
        _wait(hook, WaitingFor.API_ERROR, event.cause)


def end_waiting(hook: HookContext, _: Event) -> None:
    """Note that the session no longer waits for the person.

    A subagent may work on in the background while its parent waits.
    """
    waiting = hook.session.waiting
    if waiting and (not hook.is_subagent or waiting.subagent == hook.origin.subagent):
        hook.session.waiting = None


def _wait(hook: HookContext, reason: WaitingFor, words: str) -> None:
    since = hook.now.timestamp()
    hook.session.waiting = Waiting(
        reason, since, one_line(words, _LAST_WORDS), hook.origin.subagent
    )
