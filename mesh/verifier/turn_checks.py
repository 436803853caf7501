"""Run a project's check on what a turn has left, and compare it with the session's start."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from mesh.verifier.asker import Asker
from mesh.verifier.backing import gap_of
from mesh.verifier.labs import open_lab
from mesh.verifier.trees import Trees
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace, now
from mesh.workspace.snapshots import open_shadow
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal.records import TurnChecked, TurnEnded
from scanner.proofs import Claim, Difference, Kind, Snapshot
from verify.commands.grammar import check_claim
from verify.contradictions import contradiction
from verify.files.roles import Role, role_of
from verify.proof.difference import find_difference
from verify.proof.snapshots.session_base import moved_base
from verify.proof.snapshots.take import take_snapshot


def check_turn(workspace: Workspace, dialog: Dialog, turn: TurnEnded, asker: Asker) -> None:
    """Record what it cost, even if it is cancelled."""
    began, cpu = time.monotonic(), _cpu_seconds()
    tree: str | None = None
    differences: tuple[Difference, ...] = ()
    try:
        today = Trees(workspace).of(dialog.checkout) or ""
        with suppress(OSError, BadInput):
            differences = tuple(_differences(workspace, dialog, turn, today, asker))
        tree = today
    finally:
        said = ((claim.text, contradiction(claim, differences)) for claim in turn.claims)
        untrue = {text: why for text, why in said if why}
        seconds = round(max(time.monotonic() - began, _cpu_seconds() - cpu), 1)
        ids = (dialog.id, turn.session, turn.turn)
        workspace.record(TurnChecked(*ids, seconds, tree, differences, untrue))
        workspace.announce()


def _differences(
    workspace: Workspace, dialog: Dialog, turn: TurnEnded, tree: str, asker: Asker
) -> Iterator[Difference]:
    turns = workspace.state.turns
    start, last = turns.start_of(dialog.id, turn.session, now()), turns.checked.get(dialog.id)
    is_unchanged = last is not None and (last.session, last.tree) == (turn.session, tree)
    known = last.differences if last and is_unchanged else ()
    yield from known
    wanted = {claim.kind: claim.command for claim in turn.claims}
    all_pass = Claim("all tests pass")
    if not is_unchanged and gap_of(workspace, all_pass, dialog.checkout, tree):
        wanted.setdefault("tests", None)
    place = Place(dialog.checkout, dialog.project)
    for kind, named in wanted.items():
        command = usual_check(workspace, place, kind) or named
        if not (start and command) or any(one.kind == kind for one in known):
            continue
        began = turns.began(dialog.id, turn.session)
        if found := _compare(workspace, place, start, began, kind, command, asker):
            yield found


def _compare(
    workspace: Workspace,
    place: Place,
    start: Snapshot,
    began: datetime,
    kind: Kind,
    command: str,
    asker: Asker,
) -> Difference | None:
    """Nobody has asked for these runs, so they happen only where they can touch nothing."""
    moved = moved_base(Path(place.checkout), os.environ, began, start.head)
    if moved and start.dirty:
        # What was uncommitted then would pass for the session's own work.
        return None
    with open_shadow(workspace, place.checkout, [start]) as shadow:
        base = shadow.tree_of(moved) if moved else start.tree
        lab = open_lab(workspace, shadow, check_claim(command, None), place, asker)
        head = take_snapshot(shadow, lab.request.checkout, lab.request.exclude).tree
        changed = shadow.differences(base, head)
        if all(role_of(file.name) is Role.DOCUMENT for file in changed):
            return None
        plan = lab.plan(head, lab.request)
        if plan.reaches_services or not plan.admitted.is_confined:
            return None
        found = find_difference(lab, base, head, kind)
    # A base that has moved may hold some of the session's tests already.
    return replace(found, added=None) if found and moved else found


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
