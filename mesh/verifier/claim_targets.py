"""Find the claims that a command was pointed at."""

import os
import re
from collections.abc import Sequence

from mesh.dialogs.caller import Caller
from mesh.verifier.note_claims import NoteClaim, all_claims, claims_in, file_claims
from mesh.verifier.note_facts import JudgedFact, judge_facts
from mesh.workspace import Workspace
from mesh.workspace.watched import handoff_folders
from scanner.contracts.model import Contract
from scanner.errors import BadInput, NotPermitted
from scanner.notes.note import Note
from scanner.problems import Problem


def choose(
    workspace: Workspace, caller: Caller, targets: Sequence[str]
) -> tuple[list[NoteClaim], list[Problem]]:
    """Return the claims of files and ids or, with no target, those of the caller's dialog."""
    if not targets:
        dialog = caller.known_dialog(workspace)
        if dialog:
            return [filed for filed in all_claims(workspace) if filed.dialog == dialog], []
        targets = _handoffs(caller)
    claims: list[NoteClaim] = []
    problems: list[Problem] = []
    for target in targets:
        if re.fullmatch(r"clm_\w+", target):
            claims.append(_by_id(workspace, caller, target))
        else:
            found, faults = _in_file(workspace, caller, target)
            claims, problems = claims + found, problems + list(faults)
    return list({filed.id: filed for filed in claims}.values()), problems


def contracts_among(
    workspace: Workspace, caller: Caller, targets: Sequence[str]
) -> tuple[list[Contract], list[str]]:
    """Return the contracts that ``targets`` name, and the other targets."""
    viewer = caller.viewer(workspace)
    found = ((target, workspace.state.contract(target.lower())) for target in targets)
    named = {target: one for target, one in found if one and viewer.sees(one.owner)}
    return list(named.values()), [target for target in targets if target not in named]


def facts_of(workspace: Workspace, caller: Caller, targets: Sequence[str]) -> list[JudgedFact]:
    """Judge the facts of the same notes."""
    state, dialog = workspace.state, caller.known_dialog(workspace)
    if dialog and not targets:
        marked = workspace.notes_with_claims()
        notes = [note for note in marked if state.author(note.file, note.folder) == dialog]
    else:
        files = filter(os.path.isfile, targets or _handoffs(caller))
        notes = [_note_at(workspace, caller, file) for file in files]
    judged: list[JudgedFact] = []
    for note in notes:
        author = state.author(note.file, note.folder)
        if not (author and author.host):
            checkout = author.checkout if author else caller.place.checkout
            judged += judge_facts(workspace, note, note.facts, checkout)
    return judged


def _handoffs(caller: Caller) -> list[str]:
    folders = handoff_folders(caller.place.checkout)
    return [file for folder in folders for file, _ in folder.walk()]


def _note_at(workspace: Workspace, caller: Caller, target: str) -> Note:
    folder, name = os.path.split(os.path.abspath(target))
    file = os.path.join(os.path.realpath(folder), name)
    note = workspace.note_in_full(file)
    author = workspace.state.author(file, note.folder) if note else None
    if author and not caller.viewer(workspace).sees(author):
        raise NotPermitted(f"{target} is a note of another group. Name one of your own.")
    return note or workspace.unwatched_note(file, caller.place.checkout)


def _by_id(workspace: Workspace, caller: Caller, claim_id: str) -> NoteClaim:
    for filed in all_claims(workspace):
        if filed.id == claim_id and caller.viewer(workspace).sees(filed.dialog):
            return filed
    raise BadInput(f'there is no claim "{claim_id}". `mesh claims` shows them.')


def _in_file(
    workspace: Workspace, caller: Caller, target: str
) -> tuple[list[NoteClaim], Sequence[Problem]]:
    if not os.path.isfile(target):
        raise BadInput(f"{target} is no file and no claim id. `mesh claims` shows the ids.")
    note = _note_at(workspace, caller, target)
    if workspace.catalog.note(note.file):
        return claims_in(workspace, note), note.problems
    return file_claims(note, caller.known_dialog(workspace), caller.place), note.problems
