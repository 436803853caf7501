"""Record where a receiver stands when it is asked for something."""

import os
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, partial
from pathlib import Path

from mesh.runtime.logs import log
from mesh.workspace.snapshots import kept_snapshot
from mesh.workspace.view import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import is_repository
from scanner.journal import records
from scanner.journal.records import Record
from scanner.proofs import Snapshot

_MOST_CHECKOUTS = 12


def new_starts(workspace: Workspace, contracts: Iterable[Contract]) -> Iterator[Record]:
    snapshot_of = cache(partial(_snapshot, workspace))
    # The work on one from before we kept starts may be half done by now.
    for contract in (one for one in contracts if one.is_open and one.judged_by_runs):
        for dialog in _without_a_start(workspace, contract):
            if contract.needs_proof or is_repository(Path(dialog.checkout)):
                yield records.StartKept(contract.key, dialog.id, snapshot_of(dialog.checkout))


def _was_reassigned_to(contract: Contract, receiver: Dialog) -> bool:
    """Say whether the contract's last step amended it, when ``receiver`` already existed."""
    last = contract.history[-1]
    return last.kind == "amended" and datetime.fromisoformat(receiver.joined) < last.at


def _without_a_start(workspace: Workspace, contract: Contract) -> list[Dialog]:
    """Return the checkouts whose starting point for a contract has yet to be kept.

    A worktree that comes later may have begun before we saw it, so its start is main's.
    """
    directory, starts = workspace.state.directory, workspace.state.evidence.starts
    known = starts.get(contract.key, {})
    receiver = contract.owers[0] if contract.owers else None
    project = receiver or directory.named(contract.receiver.partition("@")[0])
    main = directory.at(project.project) if project else None
    if main is None or main.host:
        return []
    owers = [dialog for dialog in contract.owers if dialog.id not in known]
    if main.id in known:
        owers = [one for one in owers if one == receiver and _was_reassigned_to(contract, one)]
    elif main not in owers:
        owers.append(main)
    present = [dialog for dialog in owers if os.path.isdir(dialog.checkout)]
    present.sort(key=lambda dialog: (dialog in (main, receiver), dialog.joined))
    return present[-_MOST_CHECKOUTS:]


def _snapshot(workspace: Workspace, checkout: str) -> Snapshot | None:
    try:
        return kept_snapshot(workspace, checkout)
    except (OSError, BadInput) as error:
        log(workspace.home, "verifier", f"can't keep the starting point of {checkout}: {error}")
        return None
