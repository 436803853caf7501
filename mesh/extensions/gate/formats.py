"""The gate in MICA's four formats."""

import json
import os
from typing import Any

from mesh.agents.json_paths import dig
from mesh.extensions.gate.changes import stale_hashes
from mesh.extensions.gate.packages import Package, count_at, text_at
from mesh.extensions.gate.status import Gate
from mesh.extensions.gate.targets import Target, read_targets
from scanner.text.secrets import mask

_DIRECTIVES = {
    "natural": "Start with the README, and follow it to the memory package before you work.",
    "guided": "Load the read targets in order before you work.",
    "forced": "Load the read targets in order, and do no work while the gate is BLOCKED.",
}
_OVERALL = {"CLOSED": "CLOSED CONTRACT"}


def packet(gate: Gate, mode: str) -> dict[str, Any]:
    """Return the activation packet. Its keys are MICA's, so a cause goes into the directive."""
    package = gate.package
    cause = f" The gate is {gate.verdict}: {mask(gate.cause)}" if gate.cause else ""
    return {
        "mode": mode,
        "project_root": package.root,
        "entry_strategy": mode,
        "read_targets": [_target(package, target) for target in read_targets(package)],
        "session_report": _report(gate),
        "directive": _DIRECTIVES[mode] + cause,
    }


def text_lines(gate: Gate) -> list[str]:
    package, (stale, recorded) = gate.package, stale_hashes(gate.package)
    lines = [f"[MICA LOADED] {_title(package)}" if package.exists else "[MICA INACTIVE]"]
    lines += [f"{check.id} [{check.result}] {check.message}" for check in gate.checks]
    lines += [f"Overall: {_OVERALL.get(gate.pct, gate.pct)}", f"State: {package.state}"]
    critical, high = (len(package.invariants(severity)) for severity in ("critical", "high"))
    lines += [f"Invariants: {critical} critical, {high} high", f"Drift: {gate.drift}"]
    lines += [f"Logged: {change}" for change in gate.changes if change.action == "log_only"]
    if stale:
        lines.append(f"For information: {stale} of the archive's {recorded} hashes match no file.")
    return lines + _closing(gate)


def hook_lines(gate: Gate) -> list[str]:
    package, protocol = gate.package, gate.package.fields.get("invocation_protocol")
    critical, high = package.invariants("critical"), package.invariants("high")
    summary = (
        f"{text_at(protocol, 'hook_output_prefix') or '[MICA]'} {_title(package)}",
        f"mode={text_at(package.fields, 'mode').lower() or 'none'}",
        f"pattern={package.pattern or 'readme_protocol'}",
        f"DI={len(critical)}crit/{len(high)}high",
        f"pct={gate.pct}",
        f"last={text_at(package.archive, 'operation_meta', 'last_updated') or 'unknown'}",
    )
    lines = [" | ".join(summary), *_invariant_lines(package, dig(protocol, "hook_output"))]
    return lines + (_closing(gate) if gate.cause else [])


def report_lines(gate: Gate) -> list[str]:
    report = _report(gate)
    parts = {
        "Load": "load_state",
        "Self-test": "self_test",
        "Drift": "drift_status",
        "Active invariants": "active_invariants",
    }
    return [
        "[SESSION BLOCKED]" if gate.is_blocked else "[SESSION READY]",
        f"Archive: {report['archive_version']}",
        *(f"{name}: {json.dumps(report[key], ensure_ascii=False)}" for name, key in parts.items()),
        *_closing(gate),
    ]


def _report(gate: Gate) -> dict[str, Any]:
    package, critical = gate.package, gate.package.invariants("critical")
    layers = [
        {
            "name": layer.name,
            "path": layer.path,
            "required": layer.required,
            "exists": bool(package.locate(layer.path)),
            "loading_hint": layer.loading_hint,
        }
        for layer in package.layers
    ]
    missing = [layer["name"] for layer in layers if layer["required"] and not layer["exists"]]
    return {
        "archive_version": package.version,
        "load_state": {
            "state": package.state,
            "mica_yaml": package.manifest,
            "loaded_layers": layers,
            "missing_required_layers": missing,
            "required_layers_resolved": bool(layers) and not missing,
        },
        "self_test": {"pct": gate.pct, "closed_contract": gate.pct == "CLOSED"},
        "drift_status": {"status": gate.drift},
        "active_invariants": {
            "critical_count": len(critical),
            "high_count": len(package.invariants("high")),
            "critical_ids": [invariant.id for invariant in critical],
        },
        "gate": gate.verdict,
    }


def _target(package: Package, target: Target) -> dict[str, Any]:
    return {
        "name": target.name,
        "path": os.path.normpath(os.path.join(package.root, target.path)),
        "required": target.required,
        "reason": target.reason,
    } | ({"loading_hint": target.layer.loading_hint} if target.layer else {})


def _invariant_lines(package: Package, options: object) -> list[str]:
    lines = []
    for invariant in package.invariants("critical"):
        violations = count_at(invariant.binding, "violation_count")
        if violations or text_at(options, "di_filter").lower() != "violations_only":
            count = f" [{violations}x]" if violations else ""
            lines.append(f"[MICA:DI] {invariant.id}(critical): {invariant.label}{count}")
    return lines[: count_at(options, "max_di_lines") or None]


def _title(package: Package) -> str:
    name = text_at(package.fields, "name") or text_at(package.archive, "project", "name")
    version = f" v{package.version.removeprefix('v')}" if package.version else ""
    return (name or os.path.basename(package.root)) + version


def _closing(gate: Gate) -> list[str]:
    return [f"Gate: {gate.verdict}", *([f"Cause: {gate.cause}"] if gate.cause else [])]
