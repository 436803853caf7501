"""Find the claims that a command was pointed at."""

import os
import re
from collections.abc import Sequence

from mesh.dialogs.caller import Caller
from mesh.verifier.note_claims import NoteClaim, all_claims, claims_in, file_claims
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.notes.folders import Folder
from scanner.problems import Problem


def choose(
    workspace: Workspace, caller: Caller, targets: Sequence[str]
) -> tuple[list[NoteClaim], list[Problem]]:
    """Return the claims of files and ids or, with no target, those of the caller's dialog."""
    if not targets:
        dialog = caller.known_dialog(workspace)
        if dialog:
            return [filed for filed in all_claims(workspace) if filed.dialog == dialog], []
        targets = [file for file, _ in Folder(caller.place.checkout, True).walk()]
    claims: list[NoteClaim] = []
    problems: list[Problem] = []
    for target in targets:
        if re.fullmatch(r"clm_\w+", target):
            claims.append(_by_id(workspace, target))
        else:
            found, faults = _in_file(workspace, caller, target)
            claims, problems = claims + found, problems + list(faults)
    return list({filed.id: filed for filed in claims}.values()), problems


def _by_id(workspace: Workspace, claim_id: str) -> NoteClaim:
    for filed in all_claims(workspace):
        if filed.id == claim_id:
            return filed
    raise BadInput(f'there is no claim "{claim_id}". `mesh claims` shows them.')


def _in_file(
    workspace: Workspace, caller: Caller, target: str
) -> tuple[list[NoteClaim], Sequence[Problem]]:
    if not os.path.isfile(target):
        raise BadInput(f"{target} is no file and no claim id. `mesh claims` shows the ids.")
    folder, name = os.path.split(os.path.abspath(target))
    file = os.path.join(os.path.realpath(folder), name)
    if note := workspace.catalog.note(file):
        return claims_in(workspace, note), note.problems
    note = workspace.reader(file, caller.place.checkout)
    return file_claims(note, caller.known_dialog(workspace), caller.place), note.problems
