"""Land all of a project's proved work, in the order of its prerequisites."""

import os
from collections.abc import Iterator
from pathlib import Path

from mesh.landing.land import land
from mesh.landing.results import Landing, Options
from mesh.merging.landed import is_landed, note_landed, project_of
from mesh.merging.work_patches import proved_commit
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal.records import LandingTried, WorkerState
from verify.proof.snapshots.branches import commit_of


def land_all(
    workspace: Workspace, project: str, options: Options, only_news: bool = False
) -> Iterator[Landing]:
    """Land each done contract whose prerequisites have landed, and yield the results.

    With ``only_news``, work that has failed to land waits until something has changed.
    """
    if options.branch:
        raise BadInput(f"--all takes no branch. To land it all on one: --onto {options.branch}")
    tried: set[str] = set()
    landed: set[str] = set()
    note_landed(workspace, project)
    while found := next(_ready(workspace, project, tried, landed), None):
        contract, dialog = found
        tried.add(contract.key)
        failure = workspace.state.merges.failed_landing(contract)
        if only_news and failure and not _is_worth_another_try(workspace, dialog, failure):
            continue
        if only_news and _is_still_with_its_worker(workspace, dialog, contract):
            continue
        # Once it has been sent back, what its agent has committed since is the answer.
        as_proved = (
            None if failure and failure.is_for_agent and not failure.is_refusal else contract
        )
        landing = land(workspace, dialog, options, as_proved)
        if landing.commit:
            landed.update((contract.key, *map(str.lower, landing.contracts)))
            tried |= landed
        yield landing


def _ready(
    workspace: Workspace, project: str, tried: set[str], landed: set[str]
) -> Iterator[tuple[Contract, Dialog]]:
    workspace.refresh()
    state = workspace.state
    waiting = {
        contract.key: contract
        for contract in state.current_contracts()
        if project_of(workspace, contract) == project and is_landed(workspace, contract) is False
        if contract.key not in landed
    }
    for contract in sorted(waiting.values(), key=lambda one: one.closed or one.opened):
        dialog = state.directory.get(contract.work.dialog if contract.work else None)
        # Whoever took it out of main, or dismissed it, didn't want it.
        is_unwanted = state.merges.was_taken_out(contract) or contract.involves(state.forgotten)
        is_next = not any(name.lower() in waiting for name in contract.after)
        is_unwanted = is_unwanted or state.merges.pull_request(contract) is not None
        if dialog and is_next and contract.key not in tried and not is_unwanted:
            yield contract, dialog


def _is_still_with_its_worker(workspace: Workspace, dialog: Dialog, contract: Contract) -> bool:
    """Say whether its worker is about to commit it, or is mending what kept it from landing."""
    worker = workspace.state.workers.of(dialog)
    if worker is None or worker.state is not WorkerState.WORKING:
        return False
    return bool(workspace.state.merges.failed_landing(contract)) or not proved_commit(
        dialog, contract
    )


def _is_worth_another_try(workspace: Workspace, dialog: Dialog, failure: LandingTried) -> bool:
    """Say whether anything has changed since it failed. A refusal costs no run, so is retried."""
    trust = workspace.state.evidence.trust.get(dialog.project)
    has_committed = commit_of(Path(dialog.checkout), os.environ, "HEAD") != failure.head
    return failure.is_refusal or has_committed or bool(trust and trust.at > failure.at)
