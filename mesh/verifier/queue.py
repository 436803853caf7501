"""The verifier's queue. It is read off the state, so a killed verifier loses nothing."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum
from itertools import chain, islice

from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import check_distrust, distrust, start_of, venue
from mesh.verifier.sample import URGENCY
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.proofs import Verdict

_WATCHED_ON_MAIN = timedelta(days=7)


class JobKind(StrEnum):
    PROOF = "proof"
    CLAIM = "claim"
    START = "start"
    MAIN = "main"
    TURN = "turn"


@dataclass(frozen=True, slots=True)
class Job:
    kind: JobKind
    subject: str
    """A contract's key, a claim's id, or a dialog's."""
    version: str
    """When this changes, the job is cancelled and another takes its place."""
    dialog: Dialog

    @property
    def id(self) -> str:
        return f"job_{short_hash(self.kind, self.subject, self.version, length=10)}"


def due(workspace: Workspace) -> Iterator[Job]:
    """Yield what may run now, riskiest first. A turn's check gives way to every contract's."""
    state = workspace.state
    contracts = state.current_contracts()
    jobs = chain(
        _proofs(workspace, contracts), _claims(workspace), _other_checks(workspace, contracts)
    )
    failed, is_idle = state.evidence.failed_jobs, True
    for job in jobs:
        if job.id not in failed:
            is_idle = is_idle and job.kind is JobKind.CLAIM
            yield job
    if is_idle:
        yield from islice((job for job in _turns(workspace) if job.id not in failed), 1)


def _proofs(workspace: Workspace, contracts: list[Contract]) -> Iterator[Job]:
    for contract in contracts:
        is_delivered = contract.status is Status.DELIVERED
        if is_delivered and _awaits_proof(workspace, contract) and (dialog := venue(contract)):
            is_asked = contract.delivery in workspace.state.evidence.asked
            if is_asked or _may_run_unasked(workspace, dialog):
                version = f"{contract.delivery} {contract.proof_terms}"
                yield Job(JobKind.PROOF, contract.key, version, dialog)


def _claims(workspace: Workspace) -> Iterator[Job]:
    evidence = workspace.state.evidence
    for queued in sorted(evidence.queue.values(), key=lambda queued: URGENCY.index(queued.why)):
        dialog = workspace.state.directory.get(queued.dialog)
        trust = evidence.trust.get(dialog.project if dialog else "")
        # Trusting a project doesn't set off everything that was written before.
        is_wanted = trust and (queued.why == "contract" or queued.number > trust.queued_before)
        if dialog and is_wanted and _may_run_unasked(workspace, dialog):
            yield Job(JobKind.CLAIM, queued.claim, str(queued.number), dialog)


def _other_checks(workspace: Workspace, contracts: list[Contract]) -> Iterator[Job]:
    for contract in contracts:
        if awaits_start_check(workspace, contract) and (dialog := venue(contract)):
            yield Job(JobKind.START, contract.key, contract.proof_terms, dialog)
    for contract in contracts:
        if (tip := unchecked_tip(workspace, contract)) and (dialog := venue(contract)):
            yield Job(JobKind.MAIN, contract.key, tip, dialog)


def _turns(workspace: Workspace) -> Iterator[Job]:
    state = workspace.state
    if not (state.turns.unchecked and state.turns.has_rested(now())):
        return
    busy = {session.dialog for session in live_sessions(workspace.home) if session.busy}
    for turn in sorted(state.turns.unchecked.values(), key=lambda turn: turn.at):
        dialog = state.directory.get(turn.dialog)
        if dialog is None or dialog.id in busy or distrust(workspace, dialog.project):
            continue
        if _may_run_unasked(workspace, dialog):
            yield Job(JobKind.TURN, dialog.id, turn.turn, dialog)


def unchecked_tip(workspace: Workspace, contract: Contract) -> str | None:
    """Return main's commit, if a contract that landed lately has yet to be checked there."""
    merges, dialog = workspace.state.merges, venue(contract)
    # What came in by a pull request may not be in our own main yet.
    is_watched = contract.check and not merges.pull_request(contract)
    on_main = merges.on_main(contract) if is_watched else None
    if not (on_main and dialog) or now() - on_main.landed.at > _WATCHED_ON_MAIN:
        return None
    tip = merges.tips.get(dialog.project)
    if tip == on_main.checked or check_distrust(workspace, contract):
        return None
    return tip if _may_run_unasked(workspace, dialog) else None


def awaits_start_check(workspace: Workspace, contract: Contract) -> bool:
    """Whether the check has yet to be tried on the contract's starting point, and may be."""
    is_new = contract.status in (Status.OUTSTANDING, Status.ACCEPTED) and not contract.delivery
    if not (is_new and contract.check):
        return False
    checked = workspace.state.evidence.start_checks.get(contract.key)
    if checked and checked.terms == contract.proof_terms:
        return False
    if start_of(workspace, contract) is None or check_distrust(workspace, contract):
        return False
    return _may_run_unasked(workspace, venue(contract))


def start_verifier(workspace: Workspace) -> None:
    """Start the verifier if something is due and none is running."""
    job = next(due(workspace), None)
    # From inside an agent's sandbox, it is left to a sidecar.
    if job is None or processes.is_walled_off(workspace.home):
        return
    processes.end_frozen(workspace.home, "verifier")
    if not processes.running(workspace.home, "verifier"):
        keep = workspace.settings_for(job.dialog).verify.pass_env
        processes.spawn(workspace.home, "mesh.verifier", os.getcwd(), keep=keep)


def _awaits_proof(workspace: Workspace, contract: Contract) -> bool:
    dialog, proof = venue(contract), contract.current_proof
    if not dialog or dialog.host or contract.unread or check_distrust(workspace, contract):
        return False
    # Trusting again is how the person supplies what an unverifiable run lacked.
    trusted = workspace.state.evidence.trust[dialog.project].at
    return not proof or (proof.verdict is Verdict.UNVERIFIABLE and proof.at < trusted <= now())


def _may_run_unasked(workspace: Workspace, dialog: Dialog | None) -> bool:
    auto = workspace.settings_for(dialog).verify.auto
    if workspace.state.paused or auto == "off":
        return False
    return auto == "always" or not any(session.busy for session in live_sessions(workspace.home))
