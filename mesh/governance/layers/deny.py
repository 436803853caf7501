"""Stop a tool call that breaks layer 1 or passes a closed gate."""

from mesh.governance.gate.gate_status import MODE_VARIABLE, examine, mode_for
from mesh.governance.gate.packages import load_package
from mesh.governance.layers.grants import pins_of
from mesh.governance.layers.rules import Rules, compile_rules, gate_rule, publish
from mesh.hook_context import HookContext


def enforce_rules(turn: HookContext) -> None:
    workspace = turn.workspace
    is_forced = mode_for(workspace, turn.dialog.project, turn.environ) == "forced"
    if not (is_forced or pins_of(workspace, None)):
        return
    from mesh.client import mesh_deny

    gates = _gate(turn) if is_forced else {}
    rules = compile_rules(workspace) | {"gates": gates}
    mode = turn.environ.get(MODE_VARIABLE)
    if reason := mesh_deny.refusal(rules, turn.event, turn.dialog.checkout, mode):
        turn.decide("deny", reason)
    publish(workspace, gates)


def publish_rules(turn: HookContext) -> None:
    publish(turn.workspace, _gate(turn))


def _gate(turn: HookContext) -> dict[str, Rules | None]:
    package = load_package(turn.dialog.checkout)
    if not package.exists:
        return {package.root: None}
    return {package.root: gate_rule(examine(turn.workspace, package), turn.settings.gate.mode)}
