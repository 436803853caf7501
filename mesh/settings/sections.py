"""Every setting, by section."""

from dataclasses import dataclass, field

from mesh.settings.extensions import (
    AuditSettings,
    DriftSettings,
    GateSettings,
    LayerSettings,
    MemorySettings,
)
from recall.settings import RecallSettings
from scanner.settings import Limits, setting
from verify.settings import VerifySettings


@dataclass(frozen=True, slots=True)
class BriefingSettings:
    characters: int = setting(4000, "The longest briefing, from 500 to 9,000.", project=True)


@dataclass(frozen=True, slots=True)
class ContractSettings:
    strict: bool = setting(
        False, "Hold a contract for review unless its check failed before the work.", project=True
    )


@dataclass(frozen=True, slots=True)
class DeliverySettings:
    wake: bool = setting(True, "Wake an idle session when mail arrives.", project=True)
    wakes_per_hour: int = setting(
        6,
        "The most wakes of a session in an hour, but for results. Typing resets it.",
        project=True,
    )
    near_minutes: float = setting(60.0, "How long before a deadline its receiver is reminded.")
    notify: tuple[str, ...] = setting(
        (), "A command, as a list, run with a message added whenever work waits for you."
    )
    collision_minutes: float = setting(
        10.0, "How long an edit by another session draws a warning; 0 for never.", project=True
    )


@dataclass(frozen=True, slots=True)
class LandSettings:
    branch: str = setting("", "The branch that work lands on. By default, a guess.", project=True)
    pr: bool = setting(False, "Land by a pull request, and leave the local branch.", project=True)


@dataclass(frozen=True, slots=True)
class StopSettings:
    claims: bool = setting(
        True, "Send back a final message that claims green without a passing run.", project=True
    )


@dataclass(frozen=True, slots=True)
class SyncSettings:
    seconds: float = setting(
        60.0, "How often sidecars sync once a remote is set; 0 leaves it to `mesh sync`."
    )
    share: tuple[str, ...] = setting(
        (), "The notes that travel, as globs of their paths in a watched folder.", project=True
    )


@dataclass(frozen=True, slots=True)
class WatchSettings:
    folders: tuple[str, ...] = setting(
        (), "More folders of notes. In `.mesh.toml` they lie inside the project.", project=True
    )
    poll: bool = setting(False, "Poll instead of using inotify, as network file systems need.")


@dataclass(frozen=True, slots=True)
class WorkerSettings:
    agent: str = setting("", "The client that workers run. By default, Claude Code.", project=True)
    setup: str = setting(
        "", "The command that readies a new worktree, such as `npm ci`.", project=True
    )
    minutes: float = setting(60.0, "How long a worker may work on one contract.", project=True)
    turns: int = setting(8, "How many turns a worker may take on one contract.", project=True)


@dataclass(frozen=True, slots=True)
class Settings:
    audit: AuditSettings = field(default_factory=AuditSettings)
    briefing: BriefingSettings = field(default_factory=BriefingSettings)
    contracts: ContractSettings = field(default_factory=ContractSettings)
    delivery: DeliverySettings = field(default_factory=DeliverySettings)
    drift: DriftSettings = field(default_factory=DriftSettings)
    gate: GateSettings = field(default_factory=GateSettings)
    land: LandSettings = field(default_factory=LandSettings)
    layers: LayerSettings = field(default_factory=LayerSettings)
    limits: Limits = field(default_factory=Limits)
    memory: MemorySettings = field(default_factory=MemorySettings)
    recall: RecallSettings = field(default_factory=RecallSettings)
    stop: StopSettings = field(default_factory=StopSettings)
    sync: SyncSettings = field(default_factory=SyncSettings)
    verify: VerifySettings = field(default_factory=VerifySettings)
    watch: WatchSettings = field(default_factory=WatchSettings)
    workers: WorkerSettings = field(default_factory=WorkerSettings)
