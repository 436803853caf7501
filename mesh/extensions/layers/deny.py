"""Stop a tool call that breaks layer 1."""

from collections.abc import Iterator

from mesh.client import mesh_deny
from mesh.events import Decision, Event, ToolRequested
from mesh.extensions.common.tool_calls import call_of
from mesh.extensions.layers.rules import compile_rules, publish
from mesh.hook_context import HookContext


def enforce_rules(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    rules = compile_rules(hook.workspace)
    if not rules["pins"]:
        return
    if reason := mesh_deny.refusal(rules, call_of(event), hook.dialog.checkout):
        yield Decision(reason)
    publish(hook.workspace)


def publish_rules(hook: HookContext, _: Event) -> None:
    publish(hook.workspace)
