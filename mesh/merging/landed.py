"""Tell whether a closed contract's work is in main, however it got there."""

import contextlib
import json
import os
from pathlib import Path

from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract, Status, Work
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.hashing import short_hash
from scanner.journal import records

_MOST_COMMITS = 30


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
    """As of the last `note_landed`. None if there is no work of which to ask."""
    if project_of(workspace, contract) is None:
        return None
    return workspace.state.merges.on_main(contract) is not None


def note_all_landed(workspace: Workspace) -> None:
    contracts = workspace.state.current_contracts()
    waiting = {project_of(workspace, c) for c in contracts if is_landed(workspace, c) is False}
    for project in filter(None, waiting):
        with contextlib.suppress(OSError, BadInput):
            note_landed(workspace, project)


def note_landed(workspace: Workspace, project: str) -> None:
    """Record where main is, and the work that it has taken in since we last looked."""
    from mesh.merging.main_branch import main_of

    state = workspace.state
    contracts = [c for c in state.current_contracts() if project_of(workspace, c) == project]
    if not contracts:
        return
    tip = main_of(project).tip
    news: list[records.Record] = []
    if state.merges.tips.get(project) != tip:
        news.append(records.MainMoved(project, tip))
    memo = workspace.home.cache / "unlanded" / short_hash(project)
    known: list[str] = []
    with contextlib.suppress(OSError, ValueError, TypeError):
        known = list(json.loads(memo.read_bytes()))
    absent = []
    for contract in contracts:
        if state.merges.on_main(contract) or not (contract.work and contract.delivery):
            continue
        question = f"{contract.delivery} {tip}"
        commit = None if question in known else taken_by(workspace, project, contract.work, tip)
        if commit:
            news.append(records.WorkLanded(contract.key, contract.delivery, commit))
        else:
            absent.append(question)
    if absent != known:
        write_atomically(memo, json.dumps(absent))
    if news:
        workspace.record(*news)
        workspace.announce()


def taken_by(workspace: Workspace, project: str, work: Work, tip: str) -> str | None:
    """Find a commit of main into which merging the work would change none of its files."""
    from verify.proof.snapshots.worktrees import checkout_in

    snapshot, names = work.snapshot, work.changed_files
    checkout = str(checkout_in(Path(project), os.environ))
    with contextlib.suppress(OSError), open_shadow(workspace, checkout, [snapshot]) as shadow:
        fork = shadow.merge_base(snapshot.commit, tip)
        if fork is None or (not names and not shadow.holds(tip, snapshot.head or tip)):
            return None
        # Main may have changed the same lines again since.
        options = ("--reverse", "--first-parent", f"{fork}..{tip}", "--", *names)
        earlier = shadow.git("rev-list", *options).split()[-_MOST_COMMITS:] if names else []
        ours = {file.name for file in shadow.differences(fork, snapshot.commit)}
        for commit in dict.fromkeys((*earlier, tip)):
            merged = shadow.merge(commit, snapshot.commit)
            changed = {file.name for file in shadow.differences(commit, merged.tree)}
            changed.update(merged.conflicts)
            # A change to any other file is one that followed a rename in main.
            if not names or (changed.isdisjoint(names) and changed <= ours):
                return commit
    return None
