"""Stop a tool call at a closed gate, with a sidecar or without."""

import os
from collections.abc import Iterator

from mesh.client import mesh_deny
from mesh.events import Decision, ToolRequested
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
    root, gate = hook.dialog.checkout, current_gate(hook)
    rules = {"gates": {root: _rule(gate, "forced") if gate else None}}
    if reason := mesh_deny.refusal(rules, call_of(event), root):
        yield Decision(reason)
    publish_for(hook, gate)


def current_gate(hook: HookContext) -> Gate | None:
    """Examine the checkout's package, if it has one."""
    package = load_package(hook.dialog.checkout)
    return examine(hook.workspace, package) if package.exists else None


def publish_for(hook: HookContext, gate: Gate | None) -> None:
    """Publish what the session's gate denies. With no gate, withdraw what it denied."""
    rule = _rule(gate, hook.settings.gate.mode) if gate else None
    _publish(hook.workspace, hook.dialog.checkout, rule)


def publish_gate(workspace: Workspace, gate: Gate, mode: str) -> None:
    _publish(workspace, gate.package.root, _rule(gate, mode))


def _publish(workspace: Workspace, root: str, rule: Rules | None) -> None:
    def sections() -> Rules:
        gates = deny_file.read(workspace.home).get("gates", {}) | {root: rule}
        return {"gates": {key: gate for key, gate in gates.items() if gate and os.path.isdir(key)}}

    deny_file.publish(workspace, sections)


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
