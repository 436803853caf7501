"""Refuse a commit that holds work which is open, held, reopened or disputed."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mesh.briefing.status_words import in_words
from mesh.landing.results import NotLanded, Result
from mesh.merging.landed import project_of
from mesh.merging.target import Target
from mesh.merging.work_patches import patch_of, rejected_work
from mesh.verifier.claim_status import start_of
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status, Work
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from verify.proof.snapshots.branches import commits_made_in
from verify.proof.snapshots.shadow import Shadow


def open_work_in(workspace: Workspace, dialog: Dialog) -> list[Contract]:
    """Return the open contracts that it has taken on."""
    return [c for c in workspace.state.contracts_near(dialog) if c.is_open and c.holder == dialog]


def require_finished(
    workspace: Workspace,
    shadow: Shadow,
    dialog: Dialog,
    target: Target,
    head: str,
    brought: Sequence[Contract],
    may_approve: bool,
) -> None:
    """Refuse ``head`` if it holds unfinished work. ``brought`` are the done contracts in it."""
    search = _Search(workspace, shadow, target, head, brought)
    for contract in workspace.state.contracts_near(dialog):
        if contract.is_open and search.holds_open_work(contract, dialog.project):
            raise BadInput(f"it holds work on {contract.id}, {_why_unfinished(contract)}")
        is_mended = contract in brought or search.has_landed(contract)
        is_excused = may_approve and not contract.is_open and contract.status is not Status.CONSUMED
        if not (is_mended or is_excused) and search.holds(
            contract, rejected_work(workspace, contract)
        ):
            advice = (
                "Land its new work first" if contract.status is Status.CONSUMED else "Take it out"
            )
            raise BadInput(f"it holds work on {contract.id} that was rejected. {advice}.")
        if is_mended and not may_approve and search.brings_back_rejected_work(contract):
            reason = (
                f"it holds work on {contract.id} that was rejected, and has been done another way. "
                f"Merge {target.branch} into it, take that out, and commit"
            )
            raise NotLanded(Result.FAILED, reason)
    for contract in brought:
        for name in contract.after:
            earlier = workspace.state.contract(name.lower())
            if earlier and earlier not in brought and search.is_awaited(earlier, dialog.project):
                raise BadInput(f"{contract.id} builds on {earlier.id}, which hasn't landed.")


def _why_unfinished(contract: Contract) -> str:
    if contract.awaits_giver:
        return f"a {'disputed' if contract.disputed else 'held'} contract. Review it first."
    if contract.rejected:
        return "which was reopened. It lands once it is done again."
    return f"which is {in_words(contract)}. It lands once it is done."


class _Search:
    def __init__(
        self,
        workspace: Workspace,
        shadow: Shadow,
        target: Target,
        head: str,
        brought: Sequence[Contract],
    ) -> None:
        self._workspace = workspace
        self._shadow = shadow
        self._tip = target.tip
        self._head = head
        self._done = [contract.work for contract in brought if contract.work]
        self._changed = {file.name for file in shadow.differences(target.tip, head)}

    def holds_open_work(self, contract: Contract, project: str) -> bool:
        if any(self.holds(contract, work) for work in self._deliveries_of(contract)):
            return True
        worker = self._worker_of(contract)
        if worker is None or worker.project != project or not os.path.isdir(worker.checkout):
            return False
        start = start_of(self._workspace, contract)
        own = [work.snapshot for work in self._done if work.dialog == worker.id]
        known = [self._tip, *(one.head for one in (start, *own) if one and one.head)]
        with suppress(OSError):
            listed = self._shadow.git("log", "--format=%H %T", self._head, "--not", *known)
            commits = dict(map(str.split, listed.splitlines()))
            made = commits_made_in(Path(worker.checkout), os.environ) & commits.keys()
            return bool({commits[commit] for commit in made} - {one.tree for one in own})
        return False

    def holds(self, contract: Contract, work: Work | None) -> bool:
        """Say whether the commit has this work, and the target hasn't."""
        if work is None or self._changed.isdisjoint(work.changed_files):
            return False
        with suppress(OSError):
            patch = patch_of(self._workspace, self._shadow, contract, work, self._tip)
            return patch.is_taken_into(self._head) and not patch.is_taken_into(self._tip)
        return False

    def brings_back_rejected_work(self, contract: Contract) -> bool:
        """Say whether the merge has an earlier delivery that the accepted one did away with.

        If the receiver amended its commit, Git sees no reason to drop the old one from a dependant.
        """
        if not (contract.rejected and contract.work):
            return False
        accepted = contract.work.snapshot
        for work in self._deliveries_of(contract):
            if work.snapshot == accepted or self._changed.isdisjoint(work.changed_files):
                continue
            with suppress(OSError):
                merge = self._shadow.merge(self._tip, self._head)
                patch = patch_of(self._workspace, self._shadow, contract, work, self._tip)
                by_content = replace(patch, commit=None)
                for is_in in (by_content.is_whole_in, by_content.is_taken_into):
                    is_wanted = is_in(accepted.tree) or is_in(self._tip)
                    if not (is_wanted or merge.conflicts) and is_in(merge.tree):
                        return True
        return False

    def has_landed(self, contract: Contract) -> bool:
        work = contract.work if contract.status is Status.CONSUMED else None
        on_main = self._workspace.state.merges.on_main(contract)
        with suppress(OSError):
            if on_main and self._shadow.holds(self._tip, on_main.landed.commit):
                return True
            if work:
                patch = patch_of(self._workspace, self._shadow, contract, work, self._tip)
                return patch.is_taken_into(self._tip)
        return False

    def is_awaited(self, prerequisite: Contract, project: str) -> bool:
        if prerequisite.is_open:
            return any(dialog.project == project for dialog in prerequisite.owed_by)
        is_here = project_of(self._workspace, prerequisite) == project
        return is_here and not self.has_landed(prerequisite)

    def _deliveries_of(self, contract: Contract) -> list[Work]:
        return list(self._workspace.state.work.get(contract.key, {}).values())

    def _worker_of(self, contract: Contract) -> Dialog | None:
        """Return the dialog that may be working on it.

        An agent may begin without accepting, unless it is still landing an earlier contract.
        """
        if contract.holder or len(contract.owers) != 1:
            return contract.holder
        is_busy = any(work.dialog == contract.owers[0].id for work in self._done)
        return None if is_busy or self._workspace.state.blockers_of(contract) else contract.owers[0]
