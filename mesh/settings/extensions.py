"""The extensions' settings. They are in the core, which checks a file without loading any."""

from dataclasses import dataclass

from mesh.agents import MANAGED_POLICY
from scanner.settings import setting

GATE_MODES = ("natural", "guided", "forced")


@dataclass(frozen=True, slots=True)
class AuditSettings:
    plans: bool = setting(True, "Audit the plan when a session leaves plan mode.", project=True)


@dataclass(frozen=True, slots=True)
class DriftSettings:
    prompts: bool = setting(True, "Score each prompt against the anchors.", project=True)
    anchors: str = setting(
        "", "An anchor file in place of our pack, relative to the file that names it.", project=True
    )
    commands: str = setting(
        "alert",
        "What a dangerous command draws; `ask` also holds it for the person.",
        choices=("alert", "ask", "off"),
        project=True,
    )


@dataclass(frozen=True, slots=True)
class MemorySettings:
    global_path: str = setting("", "The store that all projects share; by default in MESH_HOME.")
    roles: tuple[str, ...] = setting(
        (), "Load only the memories for these roles, and those for any role.", project=True
    )
    variant: str = setting(
        "auto",
        "Which wording of a rule is loaded; auto follows the store's engram.config.json.",
        choices=("auto", "light", "balanced", "strict"),
        project=True,
    )


@dataclass(frozen=True, slots=True)
class LayerSettings:
    policy: str = setting(MANAGED_POLICY, "The managed file, which needs no pin to be layer 1.")
    repeat_turns: int = setting(
        15, "Inject layers 1 and 2 again after this many prompts; 0 for never.", project=True
    )
    taint: str = setting(
        "auto",
        "What happens to a command or address copied from outside text; "
        "auto asks in a project that uses layers.",
        choices=("auto", "off", "ask", "deny"),
    )


@dataclass(frozen=True, slots=True)
class GateSettings:
    mode: str = setting(
        "guided",
        "How a MICA package reaches a session.",
        choices=(*GATE_MODES, "off"),
        project=True,
    )
