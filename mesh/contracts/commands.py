"""Open a contract and take it through its steps."""

import os
import re
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from mesh.briefing.find_problems import undeliverable
from mesh.contracts.write_note import require_text, write_note
from mesh.dialogs.caller import Caller
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import parse_when
from scanner.contracts.lifecycle import Actor, refusal
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput, NotPermitted
from scanner.journal import records
from scanner.text.quote import one_line

WAIT_SECONDS = 100.0
"""How long "done" waits for the check. An agent's Bash call is cut off after 120."""


def find_contract(workspace: Workspace, contract_id: str, what: str = "contract") -> Contract:
    """Find a contract by its id, or by a beginning that only one id has."""
    key, state = contract_id.strip().lower(), workspace.state
    if contract := state.contract(key):
        return contract
    begun = [c for c in state.contracts.values() if c.key.startswith((key, f"cnt_{key}"))]
    if len(begun) == 1 and len(key.removeprefix("cnt_")) >= 4:
        return begun[0]
    raise BadInput(f'there is no {what} "{contract_id}". `mesh contract list --all` shows ids.')


def open_contract(
    workspace: Workspace,
    caller: Caller,
    to: str,
    due: str,
    text: str,
    check: str | None = None,
    min_passed: int | None = None,
    after: Sequence[str] = (),
) -> Contract:
    deadline, text = parse_when(due, now()), require_text(text, "request")
    if min_passed is not None and (check is None or not 0 <= min_passed < 10**9):
        raise BadInput("--min-passed is a count of tests, and needs --check.")
    prerequisites = [find_contract(workspace, name).id for name in after]
    giver = caller.dialog(workspace)
    receiver = workspace.state.directory.named(require_text(to, "receiver's name"))
    if receiver and receiver.group != giver.group:
        raise NotPermitted(workspace.state.directory.nobody(to, giver))
    entry = {
        "id": f"cnt_{os.urandom(4).hex()}",
        "giver": giver.name,
        "receiver": receiver.name if receiver else to.strip(),
        "deadline": _spelled(deadline),
        "deliverable": text,
        "status": str(Status.OUTSTANDING),
        "check": check if check is None else require_text(check, "check"),
        "min_passed": min_passed,
        "after": prerequisites or None,
    }
    return _write(workspace, caller, entry, f"{giver.name} asks {entry['receiver']}: {text}")


def doubts(workspace: Workspace, contract: Contract) -> list[str]:
    """Say what stands in the way of a new contract, while its giver is still listening."""
    from verify.commands import admission

    found = [undeliverable(workspace, contract.receiver, contract.asker)]
    dialog = venue(contract)
    settings = workspace.settings_for(dialog).verify
    checkout = Path(dialog.checkout) if dialog else None
    if contract.check and (
        why := admission.refusal(contract.check, settings, os.environ, checkout)
    ):
        found.append(f"the check can't run as it stands: {why}")
    elif contract.check and dialog and (why := check_distrust(workspace, contract)):
        found.append(f"the check will wait, being {why}")
    return [doubt for doubt in found if doubt]


def move(
    workspace: Workspace,
    caller: Caller,
    contract_id: str,
    status: Status,
    reason: str | None = None,
) -> Contract:
    contract = _movable(workspace, contract_id, status)
    actor = _actor(workspace, caller, contract)
    if why := refusal(contract, actor, status):
        _attempt(workspace, caller, contract, {"status": str(status)})
        raise NotPermitted(f"{contract.id} can't be {status} by this dialog: {why}.")
    is_taken = contract.status is not Status.OUTSTANDING and contract.holder != actor.dialog
    if status is Status.ACCEPTED and contract.holder and is_taken:
        raise BadInput(f"{contract.holder.name} has taken {contract.id} on. Leave it to them.")
    entry = {"id": contract.id, "status": str(status), "reason": reason}
    return _write(workspace, caller, entry, f"{contract.id} is {status}.", actor.dialog)


def extend(workspace: Workspace, caller: Caller, contract_id: str, due: str) -> Contract:
    contract = _movable(workspace, contract_id, Status.OUTSTANDING)
    deadline, actor = _spelled(parse_when(due, now())), _actor(workspace, caller, contract)
    if not actor.is_giver(contract):
        _attempt(workspace, caller, contract, {"deadline": deadline})
        raise NotPermitted(
            f"only its giver may extend {contract.id}. Ask with `mesh send {contract.giver}`."
        )
    entry = {"id": contract.id, "deadline": deadline}
    return _write(workspace, caller, entry, f"{contract.id} is now due {deadline}.", actor.dialog)


def finish(workspace: Workspace, caller: Caller, contract_id: str, wait: float) -> Contract:
    """Say "done", and wait up to ``wait`` seconds for the check."""
    contract = find_contract(workspace, contract_id)
    if contract.status is Status.CONSUMED:
        return contract
    status = Status.DELIVERED if contract.check else Status.CONSUMED
    contract = move(workspace, caller, contract.id, status)
    if contract.status is Status.DELIVERED and contract.delivery:
        workspace.record(records.ProofAwaited(contract.delivery))
    end, next_start = time.monotonic() + wait, 0.0
    while _is_running(workspace, contract):
        if time.monotonic() >= next_start:
            start_verifier(workspace)
            next_start = time.monotonic() + 2
        if time.monotonic() >= end:
            break
        time.sleep(0.05)
        workspace.refresh()
        contract = find_contract(workspace, contract.id)
    return contract


def _is_running(workspace: Workspace, contract: Contract) -> bool:
    is_waiting = contract.status is Status.DELIVERED and not contract.current_proof
    is_here = (dialog := venue(contract)) is not None and not dialog.host
    return is_waiting and is_here and not check_distrust(workspace, contract)


def _movable(workspace: Workspace, contract_id: str, status: Status) -> Contract:
    contract = find_contract(workspace, contract_id)
    if not contract.can_become(status):
        raise BadInput(f"{contract.id} is already {contract.status}. Open a new contract.")
    return contract


def _actor(workspace: Workspace, caller: Caller, contract: Contract) -> Actor:
    """The person's step from, say, the home folder goes with the giver's notes."""
    is_outside = caller.is_person and not (caller.place.is_git or caller.known_dialog(workspace))
    giver = contract.asker if contract.asker and not contract.asker.host else None
    dialog = giver if giver and is_outside and contract.owers else caller.dialog(workspace)
    if not caller.is_person and contract.asker and contract.asker.group != dialog.group:
        raise NotPermitted(workspace.state.directory.nobody(contract.asker.name, dialog))
    return Actor(dialog, is_person=caller.is_person)


def _attempt(
    workspace: Workspace, caller: Caller, contract: Contract, values: dict[str, str]
) -> None:
    """A refused step is written like any other: it changes nothing, and the giver sees it."""
    _write(workspace, caller, {"id": contract.id, **values}, f"A refused step on {contract.id}.")


def _write(
    workspace: Workspace,
    caller: Caller,
    entry: dict[str, Any],
    body: str,
    dialog: Dialog | None = None,
) -> Contract:
    stem = "contract_" + re.sub(r"\W", "_", entry["id"])[:60]
    fields = {"description": one_line(body, 150), "contracts": [entry]}
    write_note(workspace, caller, stem, fields, body, dialog)
    return find_contract(workspace, entry["id"])


def _spelled(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds" if moment.second else "minutes")
