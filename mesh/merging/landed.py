"""Tell whether a closed contract's work is in main, however it got there."""

import contextlib
import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.journal import records

if TYPE_CHECKING:
    from verify.proof.snapshots.shadow import Shadow


def project_of(workspace: Workspace, contract: Contract) -> str | None:
    """Return the project here that a done contract's work can land in, if there is one."""
    work = contract.work
    if contract.status is not Status.CONSUMED or not work or not work.snapshot.head:
        return None
    if not work.changed_files and not workspace.state.merges.on_main(contract):
        return None
    dialog = workspace.state.directory.get(work.dialog)
    return dialog.project if dialog and not dialog.host else None


def is_landed(workspace: Workspace, contract: Contract) -> bool | None:
    """Say whether its work was in main at the last `note_landed`. None if it has no work."""
    if project_of(workspace, contract) is None:
        return None
    return workspace.state.merges.on_main(contract) is not None


def note_all_landed(workspace: Workspace) -> None:
    contracts = workspace.state.current_contracts()
    for project in filter(None, {project_of(workspace, contract) for contract in contracts}):
        with contextlib.suppress(OSError, BadInput):
            note_landed(workspace, project)


def note_landed(workspace: Workspace, project: str) -> None:
    """Record where main is, and the work that it has taken in or lost since we last looked."""
    from mesh.merging.target import target_of, tip_for
    from mesh.merging.work_patches import shadow_for

    state = workspace.state
    contracts = [c for c in state.current_contracts() if project_of(workspace, c) == project]
    if not contracts:
        return
    target, last = target_of(workspace, project), state.merges.tips.get(project)
    news: list[records.Record] = (
        [] if last == target.tip else [records.MainMoved(project, target.tip)]
    )
    memo, known = workspace.home.cache / "unlanded" / short_hash(project), []
    with contextlib.suppress(OSError, ValueError, TypeError):
        known = list(json.loads(memo.read_bytes()))
    tips = {contract.key: tip_for(workspace, target, contract) for contract in contracts}
    questions = {
        contract.key: f"{contract.delivery} {tips[contract.key]}" for contract in contracts
    }
    doubtful = [contract for contract in contracts if questions[contract.key] not in known]
    if not doubtful and not news:
        return
    with shadow_for(workspace, str(target.folder), doubtful) as shadow:
        for contract in doubtful:
            with contextlib.suppress(OSError):
                news += _news_of(workspace, shadow, contract, last, tips[contract.key])
    write_atomically(memo, json.dumps(list(questions.values())))
    if news:
        workspace.record(*news)
        workspace.announce()


def _news_of(
    workspace: Workspace, shadow: "Shadow", contract: Contract, last: str | None, tip: str
) -> Iterator[records.Record]:
    from mesh.merging.work_patches import patch_of

    work, merges = contract.work, workspace.state.merges
    assert work and contract.delivery
    on_main = merges.on_main(contract)
    taken_at = on_main.landed.commit if on_main else None
    if taken_at and shadow.holds(tip, taken_at):
        since = last if last and shadow.holds(last, taken_at) else taken_at
        changed = {file.name for file in shadow.differences(since, tip)}
        if changed.isdisjoint(work.changed_files):
            return
    else:
        # Main's history may have been rewritten. What was taken out must come back by a new commit.
        start = work.base.head if work.base and work.base.head else work.snapshot.commit
        is_out = merges.was_taken_out(contract)
        since, taken_at = tip if is_out else shadow.merge_base(start, tip) or tip, None
    found = patch_of(workspace, shadow, contract, work, tip).follow(since, tip, taken_at)
    if found and found != taken_at:
        yield records.WorkLanded(contract.key, contract.delivery, found)
    elif on_main and not found:
        yield records.WorkTakenOut(contract.key, contract.delivery)
