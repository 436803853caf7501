"""Record what a receiver had when it closed a contract that has no check."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mesh.verifier.claim_status import start_of, venue
from mesh.verifier.note_facts import repository_at
from mesh.workspace import Workspace
from mesh.workspace.snapshots import kept_snapshot
from scanner.contracts.model import Contract, Work
from scanner.errors import BadInput
from scanner.git import is_repository
from scanner.journal import records
from scanner.proofs import Snapshot, Verdict


def record_work(workspace: Workspace, contract: Contract) -> None:
    dialog = venue(contract)
    if not dialog or not contract.delivery or not is_repository(Path(dialog.checkout)):
        return
    with suppress(OSError, BadInput):
        today = kept_snapshot(workspace, dialog.checkout)
        work = _own_work(workspace, contract, today)
        work = replace(
            work, false_facts=_false_facts(workspace, dialog.checkout, contract.note or "")
        )
        workspace.record(records.WorkDelivered(contract.key, contract.delivery, work))


def _own_work(workspace: Workspace, contract: Contract, today: Snapshot) -> Work:
    """List the files that the receiver has changed.

    Where no starting point was kept, the branch's fork from main stands in.
    """
    from mesh.verifier.own_work import own_base
    from verify.proof.snapshots.base import fork_point

    dialog, start = venue(contract), start_of(workspace, contract)
    assert dialog
    if start is None:
        fork = fork_point(Path(dialog.checkout), os.environ, None)
        start = Snapshot(fork, f"{fork}^{{tree}}", fork)
    with own_base(workspace, contract, start, today) as base:
        names = [file.name for file in base.shadow.differences(base.commit, today.tree)]
        return base.work(today, dialog, names)


def _false_facts(workspace: Workspace, checkout: str, note: str) -> tuple[str, ...]:
    from verify.facts.check_facts import check_fact
    from verify.facts.find_facts import find_facts

    repository = repository_at(workspace, checkout)
    judged = (check_fact(fact, repository, None, time.time()) for fact in find_facts(note))
    return tuple(one.reason or "" for one in judged if one.verdict is Verdict.REFUTED)
