"""Stop a tool call at a closed gate, with a sidecar or without."""

import os
from collections.abc import Iterator

from mesh.client import mesh_deny
from mesh.events import Decision, Event, ToolRequested
from mesh.extensions.common.tool_calls import call_of
from mesh.extensions.gate.packages import load_package
from mesh.extensions.gate.status import Gate, examine, mode_for
from mesh.hook_context import HookContext
from mesh.workspace import Workspace, deny_file
from mesh.workspace.deny_file import Rules
from scanner.text.quote import inert


def enforce_gate(hook: HookContext, event: ToolRequested) -> Iterator[Decision]:
    if mode_for(hook.workspace, hook.dialog.project, hook.origin.environ) != "forced":
        return
    root, rule = hook.dialog.checkout, _current_rule(hook)
    if reason := mesh_deny.refusal({"gates": {root: rule}}, call_of(event), root, "forced"):
        yield Decision(reason)
    _publish(hook.workspace, root, rule)


def publish_current(hook: HookContext, _: Event) -> None:
    _publish(hook.workspace, hook.dialog.checkout, _current_rule(hook))


def publish_gate(workspace: Workspace, gate: Gate, mode: str) -> None:
    _publish(workspace, gate.package.root, _rule(gate, mode))


def _publish(workspace: Workspace, root: str, rule: Rules | None) -> None:
    def sections() -> Rules:
        gates = deny_file.read(workspace.home).get("gates", {}) | {root: rule}
        return {"gates": {key: gate for key, gate in gates.items() if gate and os.path.isdir(key)}}

    deny_file.publish(workspace, sections)


def _current_rule(hook: HookContext) -> Rules | None:
    package = load_package(hook.dialog.checkout)
    if not package.exists:
        return None
    return _rule(examine(hook.workspace, package), hook.settings.gate.mode)


def _rule(gate: Gate, mode: str) -> Rules | None:
    """Return what a blocked gate denies. A session that ``mesh run`` started has its own mode."""
    package = gate.package
    if not (package.exists and gate.is_blocked):
        return None
    paths = ["mica.yaml", "memory", *(layer.path for layer in package.layers)]
    real = (os.path.realpath(f"{package.root}/{p}") for p in paths if "\0" not in p)
    return {
        "mode": mode,
        "reason": f"The MICA gate is BLOCKED: {inert(gate.cause, 600)} Until `mesh gate` passes, "
        "you may only read, and repair the package.",
        "repair": [path for path in real if path.startswith(f"{package.root}/")],
        "anchor": f"{package.root}/{package.manifest or package.layers[0].path}",
    }
