"""Find the base against which only a contract's own work shows."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mesh.verifier.claim_status import has_own_start, venue
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract, Status, Work
from scanner.dialogs.directory import Dialog
from scanner.proofs import Snapshot
from verify.proof.snapshots.base import older_fork, with_main, with_work
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.stores import keep_objects

_MOST_NAMES = 200


@dataclass(frozen=True, slots=True)
class Base:
    shadow: Shadow
    commit: str
    others: tuple[str, ...]
    """The ids of the other contracts whose work it takes in."""
    kept: Snapshot
    """The same, for as long as the contract needs it."""

    def work(self, today: Snapshot, dialog: Dialog, names: Sequence[str]) -> Work:
        """Return the work that ``today`` holds in the files ``names``."""
        counts = self.shadow.line_counts(self.commit, today.tree)
        added, removed = (sum(counts.get(name, (0, 0))[side] for name in names) for side in (0, 1))
        return Work(today, tuple(names[:_MOST_NAMES]), dialog.id, (), self.kept, added, removed)


@contextmanager
def own_base(
    workspace: Workspace, contract: Contract, start: Snapshot, today: Snapshot
) -> Iterator[Base]:
    """Yield ``start`` with what came from main, from prerequisites and from other contracts."""
    dialog = venue(contract)
    assert dialog
    others = _done_work(workspace, contract)
    kept = [start, today, *(work.snapshot for _, work in others)]
    kept += filter(None, [contract.rejected])
    with open_shadow(workspace, dialog.checkout, kept) as shadow:
        older = None if has_own_start(workspace, contract) else older_fork(shadow, start, today)
        begun = older or start
        # All that this checkout held when it closed another contract is that one's.
        here = [(other, work) for other, work in others if _was_done_here(contract, other, work)]
        begun = here[-1][1].snapshot if here else begun
        main = workspace.settings_for(dialog).land.branch
        commit, taken = with_main(shadow, Path(dialog.checkout), begun, today, main), here[-1:]
        for other, work in others:
            if work.dialog != dialog.id and (
                joined := with_work(shadow, commit, work.snapshot, today)
            ):
                commit = joined
                taken.append((other, work))
        kept_base = begun
        if commit != begun.commit:
            store = os.urandom(8).hex()
            keep_objects(shadow, workspace.home.snapshots / store)
            kept_base = Snapshot(commit, shadow.tree_of(commit), begun.head, store=store)
        yield Base(shadow, commit, tuple(other.id for other, _ in taken), kept_base)


def _done_work(workspace: Workspace, contract: Contract) -> list[tuple[Contract, Work]]:
    """Return the project's other closed work that may not be in the start, oldest first."""
    state, dialog = workspace.state, venue(contract)
    assert dialog
    family = {member.id for member in state.directory.of_project(dialog.project)}
    prerequisites = filter(None, (state.contract(name.lower()) for name in contract.after))
    found = {}
    for other in (*state.contracts_near(dialog), *prerequisites):
        work = other.work
        is_done = other.status is Status.CONSUMED and other.key != contract.key
        if not (is_done and work and work.changed_files and work.dialog in family):
            continue
        landed = state.merges.on_main(other)
        if not (landed and landed.landed.at < contract.opened):
            found[other.key] = (other, work)
    return sorted(found.values(), key=lambda pair: pair[0].closed or pair[0].opened)


def _was_done_here(contract: Contract, other: Contract, work: Work) -> bool:
    """Whether ``other`` was proved in this checkout since ``contract`` was opened.

    One that was closed on its word, or beside rejected work, may hold this one's work.
    """
    dialog = venue(contract)
    is_later = other.closed is not None and other.closed > contract.opened
    return bool(
        dialog and work.dialog == dialog.id and is_later and other.check and not contract.rejected
    )
