"""The verifier's queue. It is read off the state, so a killed verifier loses nothing."""

from collections.abc import Iterator
from datetime import timedelta

from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import check_distrust, start_of, venue
from mesh.verifier.sample import URGENCY
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.journal.evidence import QueuedClaim
from scanner.proofs import Verdict

_WATCHED_ON_MAIN = timedelta(days=7)


def due(workspace: Workspace) -> Iterator[Contract | QueuedClaim]:
    """Yield what may run now, riskiest first."""
    state = workspace.state
    contracts = state.current_contracts()
    for contract in contracts:
        if contract.status is Status.DELIVERED and _awaits_proof(workspace, contract):
            asked = contract.delivery in state.evidence.asked
            if asked or _may_run_unasked(workspace, venue(contract)):
                yield contract
    for queued in sorted(
        state.evidence.queue.values(), key=lambda queued: URGENCY.index(queued.why)
    ):
        dialog = state.directory.get(queued.dialog)
        trust = state.evidence.trust.get(dialog.project if dialog else "")
        # Trusting a project doesn't set off everything that was written before.
        is_wanted = trust and (queued.why == "contract" or queued.number > trust.queued_before)
        if is_wanted and _may_run_unasked(workspace, dialog):
            yield queued
    for contract in contracts:
        if awaits_start_check(workspace, contract):
            yield contract
    for contract in contracts:
        if unchecked_tip(workspace, contract):
            yield contract


def unchecked_tip(workspace: Workspace, contract: Contract) -> str | None:
    """Return main's commit, if a contract that landed lately has yet to be checked there."""
    merges, dialog = workspace.state.merges, venue(contract)
    on_main = merges.on_main(contract) if contract.check else None
    if not (on_main and dialog) or now() - on_main.landed.at > _WATCHED_ON_MAIN:
        return None
    tip = merges.tips.get(dialog.project)
    if tip == on_main.checked or check_distrust(workspace, contract):
        return None
    return tip if _may_run_unasked(workspace, dialog) else None


def awaits_start_check(workspace: Workspace, contract: Contract) -> bool:
    """Whether the check has yet to be tried on the contract's starting point, and may be."""
    is_new = contract.status in (Status.OUTSTANDING, Status.ACCEPTED) and not contract.delivery
    if not (is_new and contract.check and contract.judged_by_runs):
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
        dialog = dialog_of(workspace, job)
        keep = workspace.settings_for(dialog).verify.pass_env
        processes.spawn(workspace.home, "mesh.verification", keep=keep)


def dialog_of(workspace: Workspace, job: Contract | QueuedClaim) -> Dialog | None:
    return venue(job) if isinstance(job, Contract) else workspace.state.directory.get(job.dialog)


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
