"""Gather what a person needs to know of a job, or of a span of time, riskiest first."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from mesh.briefing.proof_words import proof_of
from mesh.briefing.status_words import in_words
from mesh.merging.landed import is_landed, note_all_landed
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import parse_since
from scanner.contracts.model import Contract, Review, Status
from scanner.dialogs.viewer import Viewer
from scanner.errors import BadInput
from scanner.journal.records import WorkerState
from scanner.proofs import ProofReport, Spot, Strength, Verdict

_SETBACKS = (Verdict.REFUTED, Verdict.UNVERIFIABLE, "sent back", "freed", Review.REOPENED)


@dataclass(frozen=True, slots=True)
class Decision:
    contract: str
    text: str
    command: str


@dataclass(frozen=True, slots=True)
class Approval:
    by: str
    is_person: bool
    what: str


@dataclass(frozen=True, slots=True)
class Size:
    files: int
    added: int | None
    removed: int | None


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    giver: str
    receiver: str
    request: str
    state: str
    landed: bool | None
    pull_request: str | None
    proof: str | None
    """``strong``, ``weak``, ``approved`` or ``on its word``."""
    reason: str | None
    proving: tuple[str, ...]
    untested: tuple[Spot, ...]
    size: Size | None
    failed_attempts: tuple[str, ...]
    findings: tuple[str, ...]
    approvals: tuple[Approval, ...]
    after: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Report:
    decisions: tuple[Decision, ...]
    contracts: tuple[Entry, ...]


def choose_report(
    workspace: Workspace, viewer: Viewer, contract: Contract | None, since: str | None
) -> Report:
    """Report on the job of ``contract``, or else on what has happened ``since``, or in a day."""
    if contract and since:
        raise BadInput("name a contract or a time, but not both.")
    note_all_landed(workspace)
    if contract:
        return report_on(workspace, job_of(workspace, contract, viewer))
    return report_on(workspace, touched_since(workspace, parse_since(since or "1d", now()), viewer))


def report_on(workspace: Workspace, contracts: Iterable[Contract]) -> Report:
    in_order = sorted(contracts, key=lambda contract: contract.opened)
    decisions = tuple(filter(None, (_decision(workspace, contract) for contract in in_order)))
    waiting = {decision.contract for decision in decisions}
    entries = [_entry(workspace, contract) for contract in in_order]
    entries.sort(key=lambda entry: _risks(entry, entry.id in waiting), reverse=True)
    return Report(decisions, tuple(entries))


def touched_since(workspace: Workspace, since: datetime, viewer: Viewer) -> list[Contract]:
    """Return the contracts that have changed since then, and all that wait for a decision."""
    return [
        contract
        for contract in workspace.state.contracts.values()
        if viewer.sees(contract.owner) and not contract.involves(workspace.state.forgotten)
        if _last_touched(workspace, contract) >= since or _decision(workspace, contract)
    ]


def job_of(workspace: Workspace, contract: Contract, viewer: Viewer) -> list[Contract]:
    """Return those that are tied to it by ``after``, or that its giver had open meanwhile."""
    others = [one for one in workspace.state.contracts.values() if viewer.sees(one.owner)]
    job = {contract.key: contract}
    pending = [contract]
    while pending:
        member = pending.pop()
        for other in others:
            if other.key not in job and _are_of_one_job(member, other):
                job[other.key] = other
                pending.append(other)
    return list(job.values())


def _are_of_one_job(one: Contract, other: Contract) -> bool:
    if one.key in map(str.lower, other.after) or other.key in map(str.lower, one.after):
        return True
    first, second = sorted((one, other), key=lambda contract: contract.opened)
    return one.giver == other.giver and (first.closed is None or second.opened <= first.closed)


def _last_touched(workspace: Workspace, contract: Contract) -> datetime:
    on_main = workspace.state.merges.on_main(contract)
    return max(contract.history[-1].at, on_main.landed.at if on_main else contract.opened)


def _decision(workspace: Workspace, contract: Contract) -> Decision | None:
    name, proof, merges = contract.id, contract.current_proof, workspace.state.merges
    if contract.disputed:
        return Decision(name, f"disputed: {contract.disputed}", _review(name, "amend or reopen"))
    if contract.status is Status.DELIVERED and (why := contract.held or (proof and proof.reason)):
        word = "held" if contract.held else "unverifiable"
        return Decision(name, f"{word}: {why}", _review(name, "reopen"))
    if contract.freed:
        return Decision(name, f"freed: {contract.freed}", f"mesh contract reopen {name}")
    on_main = merges.on_main(contract)
    if on_main and on_main.broken:
        return Decision(name, f"broken on main: {on_main.broken.reason}", f"mesh verify {name}")
    return _decision_on_worker(workspace, contract) or _decision_on_landing(workspace, contract)


def _review(name: str, other_ways: str) -> str:
    return f"mesh contract approve {name}  # or {other_ways} it"


def _decision_on_worker(workspace: Workspace, contract: Contract) -> Decision | None:
    worker = workspace.state.workers.named(contract.receiver)
    if worker is None or worker.contract != contract.key:
        return None
    if worker.state is WorkerState.KEPT:
        command = shlex.join(["git", "-C", worker.checkout, "status"])
        return Decision(contract.id, f"its worktree was kept: {worker.cause}", command)
    if not contract.is_open:
        return None
    if worker.state is WorkerState.STOPPED:
        return Decision(contract.id, "its worker was stopped", "mesh resume")
    if worker.state is WorkerState.WAITING:
        return Decision(contract.id, f"its worker is waiting: {worker.cause}", "mesh status")
    if worker.refused:
        return Decision(contract.id, f"its worker was refused: {worker.refused[-1]}", "mesh status")
    return None


def _decision_on_landing(workspace: Workspace, contract: Contract) -> Decision | None:
    name, merges = contract.id, workspace.state.merges
    dialog = workspace.state.directory.get(contract.work.dialog) if contract.work else None
    if dialog is None or is_landed(workspace, contract) is not False:
        return None
    command, pushed = shlex.join(["mesh", "land", dialog.name]), merges.pull_request(contract)
    if failure := merges.failed_landing(contract):
        return Decision(name, f"can't land: {failure.reason}", command)
    if pushed and not pushed.url:
        command = shlex.join(["gh", "pr", "create", f"--head={pushed.branch}"])
        return Decision(name, "pushed, but we couldn't open its pull request", command)
    is_seen_to = pushed or workspace.state.evidence.grant_of(dialog.project).land
    if is_seen_to or merges.was_taken_out(contract):
        return None
    return Decision(name, "done, but not in main", command)


def _entry(workspace: Workspace, contract: Contract) -> Entry:
    work, pull_request = contract.work, workspace.state.merges.pull_request(contract)
    proof = contract.current_proof
    report: ProofReport | None = proof.report if proof else None
    level: str | None = contract.strength
    if contract.status is Status.CONSUMED and not contract.check:
        level = "on its word"
    return Entry(
        id=contract.id,
        giver=contract.giver,
        receiver=contract.receiver,
        request=contract.deliverable,
        state=in_words(contract),
        landed=is_landed(workspace, contract),
        pull_request=pull_request.url if pull_request else None,
        proof=level,
        reason=proof_of(contract) if contract.strength is not Strength.APPROVED else None,
        proving=report.tests.proving if report else (),
        untested=report.untested if report else (),
        size=Size(len(work.changed_files), work.added, work.removed) if work else None,
        failed_attempts=tuple(e.what for e in contract.history if e.kind in _SETBACKS),
        findings=tuple(event.what for event in contract.history if event.deed),
        approvals=_approvals(workspace, contract),
        after=contract.after,
    )


def _approvals(workspace: Workspace, contract: Contract) -> tuple[Approval, ...]:
    found, what = [], ""
    for event in contract.history:
        if event.kind in ("held", "disputed", Verdict.UNVERIFIABLE):
            what = event.what.partition(": ")[2]
        elif event.kind == Review.APPROVED:
            found.append(Approval(event.who, event.dialog is None, what))
    for landing in workspace.state.merges.landings:
        if landing.is_approved and contract.id in landing.contracts:
            found.append(Approval("the person", True, f"its landing: {landing.reason}"))
    return tuple(found)


def _risks(entry: Entry, needs_a_decision: bool) -> tuple[int, ...]:
    return (
        needs_a_decision,
        any(not approval.is_person for approval in entry.approvals),
        bool(entry.findings),
        entry.proof == "on its word",
        entry.proof == Strength.APPROVED,
        entry.proof is None and entry.state not in (Status.CANCELLED, Status.DECLINED),
        entry.proof == Strength.WEAK,
        bool(entry.untested),
        len(entry.failed_attempts),
    )
