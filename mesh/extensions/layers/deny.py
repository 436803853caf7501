"""Stop a tool call that breaks layer 1 or passes a closed gate."""

from collections.abc import Iterator

from mesh.events import (
    Decision,
    Event,
    ToolRequested,
)
from mesh.extensions.gate.status import MODE_VARIABLE, examine, mode_for
from mesh.extensions.gate.packages import load_package
from mesh.extensions.layers.grants import pins_of
from mesh.extensions.layers.rules import Rules, compile_rules, gate_rule, publish
from mesh.extensions.common.tool_calls import call_of
from mesh.hook_context import HookContext


def enforce_rules(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    workspace = hook.workspace
    is_forced = mode_for(workspace, hook.dialog.project, hook.origin.environ) == "forced"
    if not (is_forced or pins_of(workspace, None)):
        return
    from mesh.client import mesh_deny

    gates = _gate(hook) if is_forced else {}
    rules = compile_rules(workspace) | {"gates": gates}
    mode = hook.origin.environ.get(MODE_VARIABLE)
    if reason := mesh_deny.refusal(rules, call_of(event), hook.dialog.checkout, mode):
        yield Decision(reason)
    publish(workspace, gates)


def publish_rules(hook: HookContext, _: Event) -> None:
    publish(hook.workspace, _gate(hook))


def _gate(hook: HookContext) -> dict[str, Rules | None]:
    package = load_package(hook.dialog.checkout)
    if not package.exists:
        return {package.root: None}
    return {package.root: gate_rule(examine(hook.workspace, package), hook.settings.gate.mode)}
