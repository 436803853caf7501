"""Record what becomes of a worker, and hand its contract back when it can't go on."""

from pathlib import Path
from typing import Any

from msgspec.structs import replace

from mesh.runtime.home import Home
from mesh.workspace import Workspace
from scanner.dialogs.directory import party_key
from scanner.hashing import short_hash
from scanner.journal.records import ContractFreed, Worker, WorkerChanged, WorkerState
from scanner.text.quote import one_line
from scanner.text.secrets import mask

_LONGEST_CAUSE = 400


def update(workspace: Workspace, worker: Worker, **changes: Any) -> Worker:
    if changes.get("cause"):
        changes["cause"] = one_line(mask(changes["cause"]), _LONGEST_CAUSE)
    changed = replace(worker, **changes)
    if changed != workspace.state.workers.named(worker.name):
        workspace.record(WorkerChanged(changed))
        workspace.announce()
    return changed


def give_up(workspace: Workspace, worker: Worker, cause: str) -> Worker:
    """Free its contract, which wakes the giver. Its worktree stays as it is."""
    reason = one_line(mask(f"its worker {cause}"), _LONGEST_CAUSE)
    workspace.record(ContractFreed(worker.contract, reason))
    return update(workspace, worker, state=WorkerState.GIVEN_UP, cause=cause, client=None)


def note_death(workspace: Workspace, worker: Worker, cause: str) -> Worker:
    """Record that it died. The first time it is started again, and the second we give up."""
    if worker.deaths:
        return give_up(workspace, worker, f"died twice: {cause}")
    return update(workspace, worker, state=WorkerState.RESTING, deaths=1, is_cut=True, client=None)


def lock_file(home: Home, name: str) -> Path:
    """Return the file that is locked for as long as a turn of this worker lasts."""
    return home.run / f"worker-{short_hash(party_key(name))}.lock"


def log_file(home: Home, name: str) -> Path:
    return home.logs / "workers" / f"{short_hash(party_key(name))}.jsonl"
