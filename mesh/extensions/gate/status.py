"""Where the gate stands: the self-test and the drift, taken together."""

from collections.abc import Mapping
from dataclasses import dataclass

from mesh.extensions.gate.changes import BLOCKING, Change, baseline, changes_since
from mesh.extensions.gate.packages import Package
from mesh.extensions.gate.selftest import Check, self_test
from mesh.extensions.gate.state import Baselines
from mesh.settings.extensions import GATE_MODES
from mesh.workspace import Workspace, now
from scanner.errors import BadInput

MODE_VARIABLE = "MESH_GATE"
"""Carries the mode of ``mesh run`` to the hooks of the session that it starts."""


@dataclass(frozen=True, slots=True)
class Gate:
    package: Package
    checks: list[Check]
    changes: list[Change]

    @property
    def failures(self) -> list[str]:
        failed = (c for c in self.checks if c.result == "FAIL" and c.id != "PCT-009")
        return [f"{check.id}: {check.message}" for check in failed]

    @property
    def pct(self) -> str:
        if not self.package.exists:
            return "INACTIVE"
        return "INCOMPLETE" if self.failures else "CLOSED" if self.package.manifest else "LEGACY"

    @property
    def is_blocked(self) -> bool:
        return bool(self.failures) or any(change.action in BLOCKING for change in self.changes)

    @property
    def drift(self) -> str:
        if self.is_blocked:
            return "DRIFT_BLOCK"
        return "DRIFT_WARN" if self.cause or self.pct == "LEGACY" else "NO_DRIFT"

    @property
    def verdict(self) -> str:
        return {"DRIFT_BLOCK": "BLOCKED", "DRIFT_WARN": "PASS_WITH_WARNINGS"}.get(
            self.drift, "PASS"
        )

    @property
    def cause(self) -> str:
        """Why it blocks or has drifted, with the next step."""
        changed = ", ".join(str(change) for change in self.changes if change.action != "log_only")
        if self.failures or not changed:
            return " ".join(self.failures)
        return f"{changed}. Undo that, or have the user review it and run `mesh gate ack`."


def examine(workspace: Workspace, package: Package) -> Gate:
    """Test a package, and compare it with its baseline.

    A package's hashes are journalled when it first passes, so a repair isn't drift.
    """
    gate = Gate(package, self_test(package, now().date()), [])
    if gate.failures:
        return gate
    if known := workspace.state.extensions.folded(Baselines).by_root.get(package.root):
        return Gate(package, gate.checks, changes_since(known, package))
    workspace.record_or_hold(baseline(package))
    return gate


def acknowledge(workspace: Workspace, package: Package) -> list[Change]:
    gate = examine(workspace, package)
    if gate.failures:
        raise BadInput(f"the package in {package.root} fails its self-test. {gate.cause}")
    workspace.record(baseline(package))
    return gate.changes


def mode_for(workspace: Workspace, project: str, environ: Mapping[str, str]) -> str:
    given = environ.get(MODE_VARIABLE, "")
    return given if given in GATE_MODES else workspace.settings_of(project).gate.mode
