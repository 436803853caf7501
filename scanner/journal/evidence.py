"""What the journal knows about runs: who trusts them, which are wanted, and what they showed."""

from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from scanner.journal.log import Record, build
from scanner.proofs import Run, Verdict


@dataclass(frozen=True, slots=True)
class Trust:
    at: datetime
    settings: dict[str, Any]
    """What the project said about running commands when the person trusted it, with `granted`."""
    granted: dict[str, list[str]]
    """What the person added: allowed commands, ignored files to copy, variables to pass."""
    wishes_before: int


@dataclass(frozen=True, slots=True)
class QueuedClaim:
    """A claim that is waiting for the verifier."""

    claim: str
    file: str
    dialog: str
    why: str
    number: int
    """Its place among all wishes. Times would not do: the clock can be set back."""


@dataclass(frozen=True, slots=True)
class Check:
    """The latest run of a claim, with the verdict that it gave at the time."""

    claim: str
    file: str | None
    dialog: str | None
    text: str
    verdict: Verdict
    reason: str | None
    borrowed: bool
    contracts: tuple[str, ...]
    at: datetime
    runs: tuple[str, ...] = ()
    """The ids of all its runs, oldest first."""
    origin: str | None = None
    """The other host that ran it."""


@dataclass(frozen=True, slots=True)
class ObservedRun:
    """A check that a session ran by itself."""

    session: str
    command: str
    cwd: str | None
    kinds: tuple[str, ...]
    passed: bool
    tree: str | None
    at: datetime


class Evidence:
    def __init__(self) -> None:
        self.trust: dict[str, Trust] = {}
        self.runs: dict[str, Run] = {}
        self.reusable: dict[str, Run] = {}
        self.wishes: dict[str, QueuedClaim] = {}
        self._wished = 0
        self.checks: dict[str, Check] = {}
        self.asked: set[str] = set()
        """The deliveries whose check someone is waiting for, whatever ``verify.auto`` says."""
        self.refuted_dialogs: set[str] = set()
        self.observed_runs: dict[str, deque[ObservedRun]] = {}
        self.baselines: dict[tuple[str, str, str], dict[str, str]] = {}
        """By contract, check and checkout: the hashes of the test files when it was asked."""

    def runs_of(self, claim: str) -> list[Run]:
        check = self.checks.get(claim)
        return [self.runs[run] for run in check.runs if run in self.runs] if check else []

    def on_trust(self, record: Record, at: datetime) -> None:
        trust = Trust(at, record["settings"], record["granted"], self._wished)
        self.trust[record["project"]] = trust

    def on_distrust(self, record: Record, at: datetime) -> None:
        self.trust.pop(record["project"], None)

    def on_run(self, record: Record, at: datetime) -> None:
        # The output stays in the journal and the log: state lives in every sidecar's memory.
        run = replace(build(Run, record["run"]), output=record["run"].get("output", "")[-600:])
        self.runs[run.id] = run
        if run.key and run.obstacle:
            self.reusable.pop(run.key, None)
        elif run.key:
            self.reusable[run.key] = run

    def on_wish(self, record: Record, at: datetime) -> None:
        self._wished += 1
        self.wishes[record["claim"]] = build(QueuedClaim, record, number=self._wished)

    def on_asked(self, record: Record, at: datetime) -> None:
        self.asked.add(record["delivery"])

    def on_unwish(self, record: Record, at: datetime) -> None:
        self.wishes.pop(record["claim"], None)

    def on_check(self, record: Record, at: datetime) -> None:
        earlier = self.checks.get(record["claim"])
        runs = (*(earlier.runs if earlier else ()), record["run"])
        check = build(Check, record, at=at, verdict=Verdict(record["verdict"]), runs=runs)
        self.checks[check.claim] = check
        self.wishes.pop(check.claim, None)
        if check.verdict is Verdict.REFUTED and check.dialog:
            self.refuted_dialogs.add(check.dialog)

    def on_ran(self, record: Record, at: datetime) -> None:
        recent = self.observed_runs.setdefault(record["dialog"], deque(maxlen=50))
        recent.append(build(ObservedRun, record, at=at))

    def on_baseline(self, record: Record, at: datetime) -> None:
        self.baselines[record["contract"], record["check"], record["checkout"]] = record["files"]
