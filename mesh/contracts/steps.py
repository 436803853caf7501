"""Find a contract, tell who is speaking, and write a step of it."""

import re
from typing import Any

from mesh.briefing.heard import mark_news_heard
from mesh.contracts.write_note import write_note
from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace, now
from mesh.workspace.supervision import call_supervisor
from scanner.contracts.actors import Actor
from scanner.contracts.deadlines import parse_when
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import PERSON, Viewer
from scanner.errors import BadInput
from scanner.text.quote import one_line


def find_contract(
    workspace: Workspace, contract_id: str, viewer: Viewer = PERSON, what: str = "contract"
) -> Contract:
    """Find a contract by its id, or by a beginning that only one id has."""
    key, state = contract_id.strip().lower(), workspace.state
    contract = state.contract(key)
    if contract and viewer.sees(contract.owner):
        return contract
    begun = [
        contract
        for contract in state.contracts.values()
        if contract.key.startswith((key, f"cnt_{key}")) and viewer.sees(contract.owner)
    ]
    if len(begun) == 1 and len(key.removeprefix("cnt_")) >= 4:
        return begun[0]
    raise BadInput(f'there is no {what} "{contract_id}". `mesh contract list --all` shows ids.')


def contract_and_actor(
    workspace: Workspace, caller: Caller, contract_id: str
) -> tuple[Contract, Actor]:
    """Find a contract, and who is speaking on it.

    The caller's checkout may join only now and so become a party, so the contract is read last.
    """
    contract = find_contract(workspace, contract_id, caller.viewer(workspace))
    actor = _actor_for(workspace, caller, contract)
    return find_contract(workspace, contract.id), actor


def _actor_for(workspace: Workspace, caller: Caller, contract: Contract) -> Actor:
    """Return who takes a step on the contract.

    The person's step from, say, the home folder goes with the giver's notes.
    """
    is_outside = caller.is_person and not (caller.place.is_git or caller.known_dialog(workspace))
    giver = contract.asker if contract.asker and not contract.asker.host else None
    dialog = giver if giver and is_outside and contract.owers else caller.dialog(workspace)
    return Actor(dialog, is_person=caller.is_person)


def spelled_deadline(due: str) -> str:
    moment = parse_when(due, now())
    return moment.isoformat(timespec="seconds" if moment.second else "minutes")


def write_attempt(
    workspace: Workspace, caller: Caller, contract: Contract, values: dict[str, Any]
) -> None:
    """Write a step that will be refused.

    A refused step is written like any other: it changes nothing, and the giver sees it.
    """
    entry = {"id": contract.id, **values}
    contract = write_step(workspace, caller, entry, f"A refused step on {contract.id}.")
    if caller.known_dialog(workspace) != contract.asker:
        mark_news_heard(workspace, caller, contract)


def write_step(
    workspace: Workspace,
    caller: Caller,
    entry: dict[str, Any],
    body: str,
    dialog: Dialog | None = None,
) -> Contract:
    stem = "contract_" + re.sub(r"\W", "_", entry["id"])[:60]
    fields = {"description": one_line(body, 150), "contracts": [entry]}
    write_note(workspace, caller, stem, fields, body, dialog)
    call_supervisor(workspace)
    return find_contract(workspace, entry["id"])
