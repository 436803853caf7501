"""Approved memory's handlers. Every tool call loads this, so the rest is imported on demand."""

import os
from collections.abc import Iterator

from mesh import events
from mesh.briefing.notices import Notice, Rank
from mesh.client import mesh_deny
from mesh.events import Decision, Event, Prompted, ToolRequested
from mesh.extensions.common.stores import global_store, is_in_a_store, stores_of
from mesh.extensions.common.tool_calls import call_of
from mesh.extensions.memory.state import approval_of
from mesh.hook_context import HookContext, Hooks
from mesh.registry.signs import global_store_path, has_candidates, has_store
from mesh.workspace import deny_file


def drop_recalled(hook: HookContext, _: Event) -> None:
    """Take a store's files out of what recall found. `deliver_memories` tells them by role."""
    kept = []
    for notice in hook.told:
        file = notice.file if notice.key.startswith("note:") else None
        if not (file and is_in_a_store(hook.workspace, hook.dialog, file)):
            kept.append(notice)
    hook.told = tuple(kept)


def deliver_memories(hook: HookContext, event: Event) -> Iterator[Notice]:
    if not hook.is_subagent and _has_store(hook):
        from mesh.extensions.memory import delivery

        task = event.text if isinstance(event, Prompted) and event.is_typed else ""
        yield from delivery.deliver(hook, task)


def deliver_rules(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Give a subagent the approved rules, which bind it too."""
    if _has_store(hook):
        from mesh.extensions.memory import delivery

        yield from (notice for notice in delivery.deliver(hook, "") if notice.rank is Rank.RULE)


def guard_stores(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    given = " ".join(event.call.edited) or event.call.command
    if given and _may_name_store(hook, f"{hook.origin.cwd} {given}"):
        roots = [store.root for store in stores_of(hook.workspace, hook.dialog)]
        if reason := mesh_deny.refusal({"stores": roots}, call_of(event), hook.dialog.checkout):
            yield Decision(reason)


def publish_store(hook: HookContext, _: Event) -> None:
    """Tell the hook client where the global store is. It knows a project's store by its name."""
    root = global_store(hook.workspace).root
    deny_file.publish(hook.workspace, lambda: {"stores": [root] if os.path.isdir(root) else []})


def take_reply(hook: HookContext, event: Prompted) -> Iterator[Notice]:
    if event.is_typed and has_candidates(hook, event):
        from mesh.extensions.memory import chat

        yield from chat.take_reply(hook, event.text)
        approval_of(hook.session).question = None


def follow_question(hook: HookContext, event: Event) -> Iterator[Notice]:
    if has_candidates(hook, event):
        from mesh.extensions.memory import chat

        yield from chat.follow_question(hook, event)


def _has_store(hook: HookContext) -> bool:
    return has_store(hook.workspace, hook.dialog.project, hook.dialog.checkout)


def _may_name_store(hook: HookContext, text: str) -> bool:
    """Say whether a tool call deserves a closer look. Most don't."""
    shared = global_store_path(hook.workspace).rstrip("/")
    tail = os.path.join(*shared.split("/")[-2:])
    return ".engram" in text or tail in text or _has_store(hook)


HOOKS = Hooks(
    early={events.Prompted: (drop_recalled,)},
    main={
        events.SessionStarted: (publish_store, deliver_memories),
        events.Prompted: (publish_store, take_reply, deliver_memories),
        events.SubagentStarted: (deliver_rules,),
        events.ToolRequested: (guard_stores,),
        events.ToolFinished: (follow_question,),
        events.Stopping: (follow_question,),
        events.Interrupted: (follow_question,),
    },
)
