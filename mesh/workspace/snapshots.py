"""Keep snapshots of checkouts in the state folder, for as long as they are needed."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from mesh.workspace.view import Workspace
from scanner.proofs import Snapshot

if TYPE_CHECKING:
    from verify.proof.snapshots.shadow import Shadow

_KEPT_AFTER_CLOSING = timedelta(days=30)
_GRACE_SECONDS = 86400


def open_shadow(
    workspace: Workspace, checkout: str, snapshots: Iterable[Snapshot] = ()
) -> AbstractContextManager["Shadow"]:
    from verify.proof.snapshots.shadow import shadow_of

    home = workspace.home
    stores = [home.snapshots / snapshot.store for snapshot in snapshots if snapshot.store]
    dialog = workspace.state.directory.at(checkout)
    is_trusted = dialog is not None and dialog.project in workspace.state.evidence.trust
    return shadow_of(Path(checkout), home.cache / "shadows", os.environ, stores, is_trusted)


def kept_snapshot(workspace: Workspace, checkout: str) -> Snapshot:
    """Raise `OSError` or `BadInput` if the checkout can't be read."""
    from verify.proof.snapshots.stores import keep_objects
    from verify.proof.snapshots.take import take_snapshot

    store = os.urandom(8).hex()
    with open_shadow(workspace, checkout) as shadow:
        snapshot = take_snapshot(shadow, Path(checkout), workspace.not_in_tree(checkout))
        if not snapshot.dirty and snapshot.head:
            return replace(snapshot, commit=snapshot.head)
        keep_objects(shadow, workspace.home.snapshots / store)
    return replace(snapshot, store=store)


def sweep_snapshots(workspace: Workspace, now: datetime) -> None:
    """Delete the snapshots that nothing needs, and the shadows that a crash left behind."""
    home, before = workspace.home, now.timestamp() - _GRACE_SECONDS
    for shadow in home.cache.glob("shadows/*"):
        if shadow.stat().st_mtime < before:
            shutil.rmtree(shadow, ignore_errors=True)
    if any(store.stat().st_mtime < before for store in home.snapshots.glob("*")):
        from verify.proof.snapshots.stores import sweep_stores

        needed = {snapshot.store for snapshot in _needed(workspace, now) if snapshot.store}
        sweep_stores(home.snapshots, needed, before)


def _needed(workspace: Workspace, now: datetime) -> Iterator[Snapshot]:
    state = workspace.state
    yield from state.turns.starts(now)
    contracts = state.current_contracts()
    closed = [c for c in contracts if c.closed and now - c.closed < _KEPT_AFTER_CLOSING]
    for contract in (*closed, *(c for c in contracts if c.is_open)):
        yield from filter(None, state.evidence.starts.get(contract.key, {}).values())
        if contract.work:
            yield from filter(None, (contract.work.snapshot, contract.work.base))
        for work in state.work.get(contract.key, {}).values():
            if work.snapshot == contract.rejected:
                yield from filter(None, (work.snapshot, work.base))
