"""What the journal knows about runs: who trusts them, which are wanted, and what they showed."""

from collections import deque
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from scanner.contracts.model import Contract
from scanner.journal import records
from scanner.journal.packed import Packed
from scanner.proofs import Run, Snapshot, Verdict

_KEPT_OUTPUT = 600
_KEPT_OBSERVATIONS = 50
_KEPT_VERDICTS = 500


@dataclass(frozen=True, slots=True)
class Trust:
    at: datetime
    settings: dict[str, Any]
    """What the project said about running commands when the person trusted it, with `granted`."""
    granted: dict[str, list[str]]
    """What the person added: allowed commands, ignored files to copy, variables to pass."""
    queued_before: int
    """How many claims had ever been queued by then."""


@dataclass(frozen=True, slots=True)
class QueuedClaim:
    """A claim that is waiting for the verifier."""

    claim: str
    file: str
    dialog: str
    why: str
    number: int
    """Its place among all that were ever queued. Times would not do: the clock can be set back."""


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


class Evidence:
    def __init__(self) -> None:
        self.trust: dict[str, Trust] = {}
        self.mandates: dict[str, tuple[str, ...]] = {}
        self.grants: dict[str, records.Granted] = {}
        self.sandboxed: dict[str, set[str]] = {}
        """By project: the agents that work there in a sandbox."""
        self.verdicts: deque[records.ClaimJudged] = deque(maxlen=_KEPT_VERDICTS)
        self.verdict_count = 0
        self.runs: Packed[str, Run] = Packed()
        self.reusable: Packed[str, Run] = Packed()
        self.run_count = 0
        self._keys_by_tree: Packed[str, list[str]] = Packed()
        self._doubted: dict[str, None] = {}
        self._claims_by_contract: Packed[str, set[str]] = Packed()
        self.queue: dict[str, QueuedClaim] = {}
        self._ever_queued = 0
        self.checks: Packed[str, Check] = Packed()
        self.asked: Packed[str, records.ProofAwaited] = Packed()
        """The deliveries whose check someone is waiting for, whatever ``verify.auto`` says."""
        self.refuted_dialogs: set[str] = set()
        self.observed_runs: Packed[str, deque[records.ObservedRun]] = Packed()
        self.starts: Packed[str, dict[str, Snapshot | None]] = Packed()
        """By contract and dialog: the tree that the work began from."""
        self.start_checks: Packed[str, records.StartChecked] = Packed()
        self.facts: Packed[str, records.FactSeen] = Packed()
        self.weakened: dict[str, dict[str, records.GuardWeakened]] = {}
        """By project and setting."""
        self.failed_jobs: dict[str, records.JobFailed] = {}

    def add_failed_job(self, record: records.JobFailed) -> None:
        self.failed_jobs[record.job] = record

    def add_fact(self, record: records.FactSeen) -> None:
        self.facts[record.fact] = record

    def add_weakened_guard(self, record: records.GuardWeakened) -> None:
        self.weakened.setdefault(record.project, {})[record.setting] = record

    def run_at_start(self, contract: Contract, tree: str) -> Run | None:
        """Return the run of today's check on ``tree``, if that is what it was first tried on."""
        checked = self.start_checks.get(contract.key)
        if checked and (checked.terms, checked.tree) == (contract.proof_terms, tree):
            return self.runs.get(checked.run or "")
        return None

    def add_start(self, record: records.StartKept) -> None:
        self.starts.setdefault(record.contract, {})[record.dialog] = record.snapshot

    def add_start_check(self, record: records.StartChecked) -> None:
        self.start_checks[record.contract] = record

    def runs_of(self, claim: str) -> list[Run]:
        check = self.checks.get(claim)
        return [self.runs[run] for run in check.runs if run in self.runs] if check else []

    def reusable_on(self, tree: str) -> list[Run]:
        keys = dict.fromkeys(self._keys_by_tree.get(tree, ()))
        return [self.reusable[key] for key in keys if key in self.reusable]

    def doubted_checks(self) -> list[Check]:
        """Return the claims that were refuted, or no longer held, when they last ran."""
        return [self.checks[claim] for claim in self._doubted]

    def checks_on(self, contract: str) -> list[Check]:
        return [self.checks[claim] for claim in sorted(self._claims_by_contract.get(contract, ()))]

    def add_trust(self, record: records.Trusted) -> None:
        trust = Trust(record.at, record.settings, record.granted, self._ever_queued)
        self.trust[record.project] = trust
        self.weakened.pop(record.project, None)

    def remove_trust(self, record: records.Distrusted) -> None:
        self.trust.pop(record.project, None)
        self.mandates.pop(record.project, None)
        self.grants.pop(record.project, None)

    def add_grant(self, record: records.Granted) -> None:
        self.grants[record.project] = record

    def grant_of(self, project: str) -> records.Granted:
        return self.grants.get(project) or records.Granted(project)

    def note_sandbox(self, record: records.SandboxSeen) -> None:
        agents = self.sandboxed.setdefault(record.project, set())
        if record.is_on:
            agents.add(record.agent)
        else:
            agents.discard(record.agent)

    def add_mandate(self, record: records.MandateGiven) -> None:
        self.mandates[record.project] = (*self.mandates.get(record.project, ()), *record.givers)

    def add_run(self, record: records.RunMade) -> None:
        # The output stays in the journal and the log: state lives in every sidecar's memory.
        run = replace(record.run, output=record.run.output[-_KEPT_OUTPUT:])
        self.runs[run.id] = run
        self.run_count += 1
        if run.key and run.tree:
            self._keys_by_tree.setdefault(run.tree, []).append(run.key)
        if run.key and run.obstacle:
            self.reusable.pop(run.key, None)
        elif run.key:
            self.reusable[run.key] = run

    def enqueue(self, record: records.ClaimQueued) -> None:
        self._ever_queued += 1
        queued = QueuedClaim(
            record.claim, record.file, record.dialog, record.why, self._ever_queued
        )
        self.queue[record.claim] = queued

    def dequeue(self, record: records.ClaimUnqueued) -> None:
        self.queue.pop(record.claim, None)

    def await_proof(self, record: records.ProofAwaited) -> None:
        self.asked[record.delivery] = record

    def add_verdict(self, record: records.ClaimJudged) -> None:
        self.verdicts.append(record)
        self.verdict_count += 1
        earlier = self.checks.get(record.claim)
        self.checks[record.claim] = Check(
            claim=record.claim,
            file=record.file,
            dialog=record.dialog,
            text=record.text,
            verdict=record.verdict,
            reason=record.reason,
            borrowed=record.borrowed,
            contracts=record.contracts,
            at=record.at,
            runs=(*(earlier.runs if earlier else ()), record.run),
            origin=record.origin,
        )
        self.queue.pop(record.claim, None)
        self._doubted.pop(record.claim, None)
        if record.verdict in (Verdict.REFUTED, Verdict.STALE):
            self._doubted[record.claim] = None
        for contract in record.contracts:
            self._claims_by_contract.setdefault(contract, set()).add(record.claim)
        if record.verdict is Verdict.REFUTED and record.dialog:
            self.refuted_dialogs.add(record.dialog)

    def add_observation(self, record: records.ObservedRun) -> None:
        if record.dialog not in self.observed_runs:
            self.observed_runs[record.dialog] = deque(maxlen=_KEPT_OBSERVATIONS)
        self.observed_runs[record.dialog].append(record)
