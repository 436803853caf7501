"""Propose memories, and approve or reject them. Every face calls these."""

from collections.abc import Sequence
from dataclasses import astuple, replace

from mesh.dialogs.caller import Caller
from mesh.extensions.common.stores import stores_of
from mesh.extensions.layers.grants import pins_of
from mesh.extensions.layers.guards import objection
from mesh.extensions.memory import candidates
from mesh.extensions.memory.candidates import Candidate, pending
from mesh.extensions.memory.drafts import Draft, distinct, parse
from mesh.extensions.memory.screen import vet
from mesh.extensions.memory.state import approval_of
from mesh.extensions.memory.store import read_store
from mesh.extensions.memory.write import admit
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.hashing import short_hash

__all__ = ["approve", "drafts_of", "pending", "propose", "propose_drafts", "reject"]

SYNTAX = "TYPE: rule | TEXT: Pin every dependency."
MOST_CHARACTERS = 200_000
_MOST_AT_ONCE = 8
_TOO_MANY = f"only {_MOST_AT_ONCE} are taken at once. Propose it again"


def propose(
    workspace: Workspace, caller: Caller, text: str, scope: str = "workspace"
) -> list[Candidate]:
    """Return every candidate in ``text``. Those that aren't refused now wait for the person."""
    return propose_drafts(workspace, caller, drafts_of(text), scope)


def drafts_of(text: str) -> list[Draft]:
    if len(text) > MOST_CHARACTERS:
        raise BadInput(f"the text is over {MOST_CHARACTERS:,} characters. Propose less at once.")
    if not (drafts := parse(text)):
        raise BadInput(f"there is nothing to propose. Write one candidate a line: {SYNTAX}")
    return drafts


def propose_drafts(
    workspace: Workspace, caller: Caller, drafts: Sequence[Draft], scope: str = "workspace"
) -> list[Candidate]:
    dialog, session = caller.dialog(workspace), caller.session
    local, shared = stores_of(workspace, dialog)
    shelf = read_store(shared if scope == "global" else local)
    pins = pins_of(workspace, dialog.project)
    asker, turn = (session.id, approval_of(session).round) if session else (None, 0)
    where = (dialog.project, dialog.checkout, scope)
    found: list[Candidate] = []
    with workspace.lock():
        earlier = [c for c in pending(workspace) if asker and (c.session, c.round) == (asker, turn)]
        first = max((candidate.number for candidate in earlier), default=0) + 1
        for number, draft in enumerate(distinct(drafts), first):
            name = f"mem_{short_hash(dialog.project, scope, astuple(draft))}"
            new = Candidate(name, draft, *where, asker, turn, number)
            is_full = sum(not other.refused for other in found) >= _MOST_AT_ONCE
            new = replace(new, refused=_TOO_MANY) if is_full else new
            found.append(vet(new, shelf, pins))
        workspace.record(*(candidates.proposal(c) for c in found if not c.refused))
    workspace.announce()
    return found


def approve(
    workspace: Workspace, caller: Caller, ids: Sequence[str], note: str = "", as_new: bool = False
) -> list[str]:
    """Save the candidates, and return the files written. ``as_new`` declines the updates."""
    caller.require_person("approve a memory")
    if reason := objection(note):
        raise BadInput(f"nothing was saved, because of the note: {reason}.")
    with workspace.lock():
        chosen = [replace(c, updates=None) if as_new else c for c in _named(workspace, ids)]
        files = admit(workspace, chosen, note)
    workspace.announce()
    return files


def reject(workspace: Workspace, caller: Caller, ids: Sequence[str]) -> None:
    """Reject candidates. An agent may withdraw what its own session proposed."""
    with workspace.lock():
        chosen = _named(workspace, ids)
        if not caller.session or any(c.session != caller.session.id for c in chosen):
            caller.require_person("reject another session's candidate")
        workspace.record(*(candidates.decision(candidate, "rejected") for candidate in chosen))
    workspace.announce()


def _named(workspace: Workspace, ids: Sequence[str]) -> list[Candidate]:
    waiting = {candidate.id: candidate for candidate in pending(workspace)}
    names = list(dict.fromkeys(name.strip().lower() for name in ids))
    if unknown := next((name for name in names if name not in waiting), None):
        raise BadInput(f'no candidate "{unknown}" is waiting. `mesh memory pending` lists them.')
    return [waiting[name] for name in names]
