"""Carry out one of the verifier's jobs."""

from dataclasses import replace

from mesh.verifier.asker import Asker
from mesh.verifier.deliveries import check_start, give_up, prove
from mesh.verifier.execute import verify_claim
from mesh.verifier.main_checks import check_on_main
from mesh.verifier.note_claims import find_claim
from mesh.verifier.queue import Job, JobKind
from mesh.verifier.turn_checks import check_turn
from mesh.workspace import Workspace
from mesh.workspace.supervision import call_supervisor
from scanner.journal import records
from scanner.text.quote import one_line
from scanner.text.secrets import mask


def carry_out(workspace: Workspace, job: Job, asker: Asker) -> None:
    contract = workspace.state.contract(job.subject)
    if job.kind is JobKind.TURN:
        if turn := workspace.state.turns.unchecked.get(job.subject):
            check_turn(workspace, job.dialog, turn, asker)
    elif job.kind is JobKind.CLAIM or contract is None:
        _verify_queued(workspace, job.subject, asker)
    elif job.kind is JobKind.PROOF:
        prove(workspace, contract, asker)
        call_supervisor(workspace)
    elif job.kind is JobKind.START:
        check_start(workspace, contract, asker)
    else:
        check_on_main(workspace, contract, job.dialog.project, job.version, asker)


def record_failure(workspace: Workspace, job: Job, error: Exception) -> None:
    """Tell the person, and keep the job from being tried again and again."""
    cause = one_line(mask(f"{type(error).__name__}: {error}"), 200)
    reason = f"our own failure ({cause}). The trace is in {workspace.home.logs / 'verifier.log'}"
    contract = workspace.state.contract(job.subject)
    if job.kind is JobKind.PROOF and contract and contract.delivery:
        give_up(workspace, contract, reason)
    else:
        workspace.record(records.JobFailed(job.id, job.subject, job.dialog.id, reason))
        workspace.announce()


def _verify_queued(workspace: Workspace, claim: str, asker: Asker) -> None:
    queued = workspace.state.evidence.queue.get(claim)
    if queued and (note_claim := find_claim(workspace, claim, queued.file)):
        verify_claim(workspace, note_claim, replace(asker, since=note_claim.written))
    if claim in workspace.state.evidence.queue:
        workspace.record(records.ClaimUnqueued(claim))
