"""Approved memory's hook handlers. Its code is imported only once it is in use."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.events import Decision, Event, Interrupted, Prompted, Stopping, ToolRequested
from mesh.extensions.common.stores import has_store, may_name_store, stores_of
from mesh.extensions.common.tool_calls import call_of
from mesh.hook_context import HookContext
from mesh.runtime.sessions import Question


def deliver_memories(hook: HookContext, event: Event) -> Iterator[Notice]:
    if not hook.is_subagent and has_store(hook.workspace, hook.dialog):
        from mesh.extensions.memory import delivery

        task = event.text if isinstance(event, Prompted) and event.is_typed else ""
        yield from delivery.deliver(hook, task)


def guard_stores(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    given = " ".join(event.call.edited) or event.call.command
    if given and may_name_store(hook.workspace, hook.dialog, f"{hook.origin.cwd} {given}"):
        from mesh.client.mesh_deny import refusal

        roots = [store.root for store in stores_of(hook.workspace, hook.dialog)]
        if reason := refusal({"stores": roots}, call_of(event), hook.dialog.checkout):
            yield Decision(reason)


def take_reply(hook: HookContext, event: Prompted) -> Iterator[Notice]:
    if not event.is_typed:
        return
    if _has_candidates(hook):
        from mesh.extensions.memory import chat

        yield from chat.take_reply(hook, event.text)
    hook.session.approval.question = None


def follow_question(hook: HookContext, event: Event) -> Iterator[Notice]:
    if _has_candidates(hook):
        from mesh.extensions.memory import chat

        yield from chat.follow_question(hook, event)
    elif isinstance(event, Stopping | Interrupted):
        # A background job may yet propose something, which this turn has not asked about.
        hook.session.approval.question = Question.OTHER


def _has_candidates(hook: HookContext) -> bool:
    governance = hook.workspace.state.governance
    return bool(governance.pending or governance.decided)


def deliver_rules(hook: HookContext, _: Event) -> Iterator[Notice]:
    """A subagent is bound by the approved rules too."""
    if has_store(hook.workspace, hook.dialog):
        from mesh.extensions.memory import delivery

        yield from (notice for notice in delivery.deliver(hook, "") if notice.rank is Rank.RULE)
