"""Record what a receiver had when it closed a contract that has no check."""

from contextlib import suppress
from pathlib import Path

from mesh.verifier.claim_status import venue
from mesh.workspace import Workspace
from mesh.workspace.snapshots import kept_snapshot, open_shadow
from scanner.contracts.model import Contract, Work
from scanner.errors import BadInput
from scanner.git import is_repository
from scanner.journal import records
from scanner.proofs import Snapshot

_MOST_NAMES = 200


def record_work(workspace: Workspace, contract: Contract) -> None:
    dialog = venue(contract)
    if not dialog or not contract.delivery or not is_repository(Path(dialog.checkout)):
        return
    with suppress(OSError, BadInput):
        today = kept_snapshot(workspace, dialog.checkout)
        work = Work(today, _not_in_main(workspace, dialog.checkout, today), dialog.id)
        workspace.record(records.WorkDelivered(contract.key, contract.delivery, work))


def _not_in_main(workspace: Workspace, checkout: str, today: Snapshot) -> tuple[str, ...]:
    """With no check, no starting point was kept. The branch's fork from main stands in."""
    from verify.proof.snapshots.branches import commit_of, default_branch

    with open_shadow(workspace, checkout, [today]) as shadow:
        main = default_branch(Path(checkout), shadow.environ)
        tip = commit_of(Path(checkout), shadow.environ, f"refs/heads/{main}")
        fork = shadow.merge_base(today.commit, tip) if tip else None
        differences = shadow.differences(fork, today.tree) if fork else []
    return tuple(difference.name for difference in differences[:_MOST_NAMES])
