"""Open a contract and take it through its steps."""

import os
import re
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from mesh.caller import Caller
from mesh.mail.writing import require_text, write_note
from mesh.verification.queue import start_verifier
from mesh.verification.standing import check_distrust, venue
from mesh.workspace import Workspace, now
from scanner.contracts import Contract, Status
from scanner.deadlines import parse_when
from scanner.errors import BadInput, NotPermitted
from scanner.lifecycle import Voice, refusal
from scanner.quoting import one_line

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


def move(
    workspace: Workspace,
    caller: Caller,
    contract_id: str,
    status: Status,
    reason: str | None = None,
) -> Contract:
    contract = _still_open(workspace, contract_id)
    if why := refusal(contract, _voice(workspace, caller), status):
        _attempt(workspace, caller, contract, {"status": str(status)})
        raise NotPermitted(f"{contract.id} can't be {status} by this dialog: {why}.")
    entry = {"id": contract.id, "status": str(status), "reason": reason}
    return _write(workspace, caller, entry, f"{contract.id} is {status}.")


def extend(workspace: Workspace, caller: Caller, contract_id: str, due: str) -> Contract:
    contract, deadline = _still_open(workspace, contract_id), _spelled(parse_when(due, now()))
    if not _voice(workspace, caller).is_giver(contract):
        _attempt(workspace, caller, contract, {"deadline": deadline})
        raise NotPermitted(
            f"only its giver may extend {contract.id}. Ask with `mesh send {contract.giver}`."
        )
    entry = {"id": contract.id, "deadline": deadline}
    return _write(workspace, caller, entry, f"{contract.id} is now due {deadline}.")


def finish(workspace: Workspace, caller: Caller, contract_id: str, wait: float) -> Contract:
    """Say "done", and wait up to ``wait`` seconds for the check."""
    contract = find_contract(workspace, contract_id)
    if contract.status is Status.CONSUMED:
        return contract
    status = Status.DELIVERED if contract.check else Status.CONSUMED
    contract = move(workspace, caller, contract.id, status)
    if contract.status is Status.DELIVERED:
        workspace.record({"kind": "asked", "delivery": contract.delivery})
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


def _still_open(workspace: Workspace, contract_id: str) -> Contract:
    contract = find_contract(workspace, contract_id)
    if not contract.is_open:
        raise BadInput(f"{contract.id} is already {contract.status}. Open a new contract.")
    return contract


def _voice(workspace: Workspace, caller: Caller) -> Voice:
    return Voice(caller.dialog(workspace), is_person=caller.is_person)


def _attempt(
    workspace: Workspace, caller: Caller, contract: Contract, values: dict[str, str]
) -> None:
    """A refused step is written like any other: it changes nothing, and the giver sees it."""
    _write(workspace, caller, {"id": contract.id, **values}, f"A refused step on {contract.id}.")


def _write(workspace: Workspace, caller: Caller, entry: dict[str, Any], body: str) -> Contract:
    stem = "contract_" + re.sub(r"\W", "_", entry["id"])[:60]
    write_note(
        workspace, caller, stem, {"description": one_line(body, 150), "contracts": [entry]}, body
    )
    return find_contract(workspace, entry["id"])


def _spelled(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds" if moment.second else "minutes")
