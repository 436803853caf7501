"""What about workers, and about worktrees that nobody works in, waits for the person."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from mesh.briefing.mandates import gets_a_worker, project_asked
from mesh.reports.needs import Need, title_of
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_span
from scanner.contracts.model import Contract
from scanner.dialogs.viewer import Viewer
from scanner.hashing import short_hash
from scanner.journal.records import Worker, WorkerState


def worker_needs(workspace: Workspace, viewer: Viewer, now: datetime) -> Iterator[Need]:
    state = workspace.state
    for worker in state.workers.all.values():
        if worker.state is WorkerState.RETIRED or not viewer.sees(
            state.directory.at(worker.project)
        ):
            continue
        for call in worker.refused:
            text = f"{worker.name} was refused: {call}. If it needs that, allow it in its client."
            yield Need("refused", f"wrk_{short_hash(worker.name, worker.contract, call)}", text)
        contract = state.contract(worker.contract)
        if not (contract and contract.freed) and (trouble := _trouble_of(worker, now)):
            name = f"wrk_{short_hash(worker.name, worker.contract, worker.state, worker.cause)}"
            yield Need("worker", name, f"{worker.name} {trouble}")


def unstaffed(workspace: Workspace, contracts: Iterable[Contract]) -> Iterator[Need]:
    """Yield the ready contracts for a worktree that is yet to be made, unless we will make it."""
    for contract in contracts:
        name = contract.receiver
        if contract.freed:
            advice = f"`mesh contract reopen {contract.id}` tries again"
            yield Need(
                "freed", contract.id, f"{title_of(contract)} is free: {contract.freed}. {advice}."
            )
        elif (
            workspace.state.is_ready(contract)
            and not workspace.state.directory.named(name)
            and project_asked(workspace, name, contract.asker or contract.opener)
            and not gets_a_worker(workspace, contract)
        ):
            text = f"Nobody works in {name} yet. Start someone: `mesh start {name}`"
            yield Need("unanswered", contract.id, text)


def _trouble_of(worker: Worker, now: datetime) -> str | None:
    if worker.state is WorkerState.STOPPED:
        return "was stopped. `mesh resume` lets it go on."
    if worker.state is WorkerState.KEPT:
        return f"has finished, but {worker.checkout} was kept: {worker.cause}."
    if worker.state is WorkerState.WAITING:
        wait = describe_span(timedelta(seconds=max(worker.retry_at - now.timestamp(), 0)))
        return f"is waiting, and is tried again in {wait}: {worker.cause}"
    if worker.state is WorkerState.WORKING and worker.cause:
        return f"can't reach its model, and keeps trying: {worker.cause}"
    return f"{worker.cause}." if worker.state is WorkerState.GIVEN_UP and worker.cause else None
