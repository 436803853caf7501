"""Decide which contracts need a turn of their worker now."""

from collections.abc import Iterator
from datetime import datetime

from mesh.briefing.mailbox import notices_for
from mesh.briefing.mandates import gets_a_worker
from mesh.merging.landed import is_landed
from mesh.merging.work_patches import proved_commit
from mesh.runtime.sessions import live_sessions
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog, party_key
from scanner.journal.records import Worker, WorkerState


def contracts_due(workspace: Workspace, now: datetime) -> Iterator[Contract]:
    """Yield the contracts that need a turn, one for each worker at most, the begun ones first."""
    state, seen = workspace.state, set()
    attended = {session.dialog for session in live_sessions(workspace.home)}
    contracts = [one for one in state.current_contracts() if gets_a_worker(workspace, one)]
    contracts.sort(key=lambda one: (not _is_its_current(workspace, one), one.opened))
    for contract in contracts:
        name, dialog = party_key(contract.receiver), state.directory.named(contract.receiver)
        if name in seen or (dialog and dialog.id in attended) or not _is_live(workspace, contract):
            continue
        is_due = _is_due(workspace, contract, state.workers.named(name), now)
        # Until its contract has closed, a worktree holds that one's work alone.
        if is_due or (contract.is_open and _is_its_current(workspace, contract)):
            seen.add(name)
        if is_due:
            yield contract


def is_to_be_done(workspace: Workspace, contract: Contract) -> bool:
    """Say whether the next step is its receiver's."""
    is_open = contract.status in (Status.OUTSTANDING, Status.ACCEPTED)
    is_with_giver = contract.disputed or contract.freed
    return is_open and not (is_with_giver or workspace.state.blockers_of(contract))


def new_mail(
    workspace: Workspace, dialog: Dialog, now: datetime, told: tuple[str, ...]
) -> list[str]:
    """Name what would wake a session there, and that none has seen."""
    deliveries = workspace.state.deliveries
    return [
        f"{notice.key}@{notice.version}"
        for notice in notices_for(workspace, dialog, now, Trees(workspace))
        if notice.wakes and not notice.key.startswith("contract:")
        if not deliveries.sight_of(notice.key, notice.version, dialog.id)
        if f"{notice.key}@{notice.version}" not in told
    ]


def _is_its_current(workspace: Workspace, contract: Contract) -> bool:
    worker = workspace.state.workers.named(contract.receiver)
    return worker is not None and worker.contract == contract.key


def _is_live(workspace: Workspace, contract: Contract) -> bool:
    return contract.is_open or is_landed(workspace, contract) is False


def _is_due(workspace: Workspace, contract: Contract, worker: Worker | None, now: datetime) -> bool:
    if worker is None or worker.contract != contract.key or worker.state is WorkerState.RETIRED:
        return is_to_be_done(workspace, contract) and _has_prerequisites(workspace, contract)
    if worker.state is WorkerState.GIVEN_UP:
        return is_to_be_done(workspace, contract)
    if worker.state is WorkerState.STOPPED and not _was_let_go_on(workspace, contract, worker):
        return False
    if worker.state is WorkerState.WAITING:
        return now.timestamp() >= worker.retry_at
    dialog = workspace.state.directory.at(worker.checkout)
    if dialog and not contract.freed and new_mail(workspace, dialog, now, worker.told):
        return True
    if is_to_be_done(workspace, contract):
        return now.timestamp() >= worker.retry_at
    # It was cut off while it was seeing to a landing that had failed.
    failure = workspace.state.merges.failed_landing(contract)
    return worker.is_cut and failure is not None and failure.is_for_agent


def _was_let_go_on(workspace: Workspace, contract: Contract, worker: Worker) -> bool:
    """Say whether `mesh resume`, or a new word from the giver, has come since `mesh stop`."""
    last, giver = contract.history[-1], contract.asker
    is_givers = last.file is not None and last.dialog in (None, giver and giver.id)
    resumed = max(workspace.state.resumed_at, last.at.timestamp() if is_givers else 0)
    return resumed > worker.ended


def _has_prerequisites(workspace: Workspace, contract: Contract) -> bool:
    """Say whether its prerequisites can be merged: no worker is about to commit one."""
    state = workspace.state
    for earlier in filter(None, (state.contract(name.lower()) for name in contract.after)):
        dialog = state.directory.get(earlier.work.dialog) if earlier.work else None
        worker = state.workers.of(dialog) if dialog else None
        is_at_work = worker is not None and worker.state is WorkerState.WORKING
        if dialog and is_at_work and not proved_commit(dialog, earlier):
            return False
    return True
