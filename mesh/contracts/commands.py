"""Take a contract through its steps."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from mesh.briefing.heard import mark_news_heard
from mesh.contracts.delivered_work import record_work
from mesh.contracts.steps import (
    contract_and_actor,
    find_contract,
    spelled_deadline,
    write_attempt,
    write_step,
)
from mesh.contracts.write_note import require_text
from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.waiting import wait_while
from mesh.workspace import Workspace, now
from mesh.workspace.supervision import call_supervisor
from scanner.contracts.actors import Actor, refusal
from scanner.contracts.model import Contract, Status
from scanner.errors import BadInput, NotPermitted
from scanner.journal import records

WAIT_SECONDS = 100.0
"""How long "done" waits for the check. An agent's Bash call is cut off after 120."""
_DONE = (Status.DELIVERED, Status.CONSUMED)


def ready_among(
    workspace: Workspace, caller: Caller, contracts: Sequence[Contract]
) -> list[Contract]:
    """Return those that can be taken on now: for an agent, by its own dialog."""
    ready = [contract for contract in contracts if workspace.state.is_ready(contract)]
    if caller.is_person:
        return ready
    # The caller may join only now, and so become a receiver.
    dialog = caller.dialog(workspace)
    ready = [find_contract(workspace, contract.id) for contract in ready]
    return [contract for contract in ready if dialog in contract.owers]


def move(
    workspace: Workspace,
    caller: Caller,
    contract_id: str,
    status: Status,
    reason: str | None = None,
    note: str | None = None,
    untested: str | None = None,
) -> Contract:
    """Decide and write under one lock, so that only one of several takers wins."""
    with workspace.lock():
        contract, actor = _movable(workspace, caller, contract_id, status)
        if status in _DONE:
            contract, actor = _where_it_was_said(workspace, caller, contract, actor)
        if why := refusal(contract, actor, status):
            write_attempt(workspace, caller, contract, {"status": str(status)})
            step = "closed" if status in _DONE else status
            raise NotPermitted(f"{contract.id} can't be {step} by this dialog: {why}.")
        if status is Status.ACCEPTED and (taker := _taken_by(workspace, caller, contract, actor)):
            raise BadInput(f"{taker} has taken {contract.id} on. Leave it to them.")
        entry = {"id": contract.id, "status": str(status), "reason": reason, "note": note}
        entry["untested"] = untested
        return write_step(
            workspace, caller, entry, f"{contract.id} is {status.in_words}.", actor.dialog
        )


def _where_it_was_said(
    workspace: Workspace, caller: Caller, contract: Contract, actor: Actor
) -> tuple[Contract, Actor]:
    """Let "done" speak for the worktree in which it was said, if the contract is for that one too.

    A session, or its subagent, may have done the work in another checkout of its project.
    """
    own, place = actor.dialog, caller.place
    if not own or own.project != place.project or own.checkout == place.checkout:
        return contract, actor
    here = join(workspace, place)
    contract = find_contract(workspace, contract.id)
    if here in contract.owers:
        actor = replace(actor, dialog=here)
    return contract, actor


def _taken_by(workspace: Workspace, caller: Caller, contract: Contract, actor: Actor) -> str | None:
    holder = contract.holder
    if holder is None or contract.status is Status.OUTSTANDING:
        return None
    if holder != actor.dialog:
        return holder.name
    takers = [event.session for event in contract.history if event.kind == Status.ACCEPTED]
    for session in live_sessions(workspace.home) if caller.session else ():
        if session.id in takers[-1:] and caller.session and session.client != caller.session.client:
            return f"another session of {holder.name} (pid {session.pid})"
    return None


def reassign(workspace: Workspace, caller: Caller, contract_id: str, to: str) -> Contract:
    contract, actor = _movable(workspace, caller, contract_id, Status.OUTSTANDING)
    receiver = workspace.state.directory.reachable(to, contract.asker)
    if receiver is None:
        raise BadInput(workspace.state.directory.nobody(to, contract.asker))
    if not actor.is_giver(contract):
        write_attempt(workspace, caller, contract, {"receiver": receiver.name})
        raise NotPermitted(f"only its giver, {contract.giver}, may reassign {contract.id}.")
    entry = {"id": contract.id, "receiver": receiver.name}
    body = f"{contract.id} is now for {receiver.name}."
    return write_step(workspace, caller, entry, body, actor.dialog)


def extend(workspace: Workspace, caller: Caller, contract_id: str, due: str) -> Contract:
    deadline = spelled_deadline(due)
    contract, actor = _movable(workspace, caller, contract_id, Status.OUTSTANDING)
    if not actor.is_giver(contract):
        write_attempt(workspace, caller, contract, {"deadline": deadline})
        raise NotPermitted(
            f"only its giver may extend {contract.id}. Ask with `mesh send {contract.giver}`."
        )
    entry = {"id": contract.id, "deadline": deadline}
    return write_step(
        workspace, caller, entry, f"{contract.id} is now due {deadline}.", actor.dialog
    )


def dispute(workspace: Workspace, caller: Caller, contract_id: str, reason: str) -> Contract:
    """Say that a test or the request is wrong, and keep the work as it stands for the giver."""
    entry = {"dispute": require_text(reason, "reason")}
    contract, actor = _movable(workspace, caller, contract_id, Status.ACCEPTED)
    contract, actor = _where_it_was_said(workspace, caller, contract, actor)
    if why := refusal(contract, actor, Status.ACCEPTED):
        write_attempt(workspace, caller, contract, entry)
        raise NotPermitted(f"{contract.id} can't be disputed by this dialog: {why}.")
    body = f"{contract.id} is disputed."
    contract = write_step(workspace, caller, {"id": contract.id, **entry}, body, actor.dialog)
    if contract.work is None:
        record_work(workspace, contract)
    return find_contract(workspace, contract.id)


def finish(
    workspace: Workspace,
    caller: Caller,
    contract_id: str,
    wait: float,
    note: str | None = None,
    untested: str | None = None,
) -> Contract:
    """Say "done", and wait up to ``wait`` seconds for the check."""
    contract = find_contract(workspace, contract_id, caller.viewer(workspace))
    if contract.status is Status.CONSUMED:
        return contract
    status = Status.DELIVERED if contract.needs_proof else Status.CONSUMED
    untested = None if untested is None else require_text(untested, "reason for --untested")
    contract = move(workspace, caller, contract.id, status, note=note, untested=untested)
    if contract.status is Status.CONSUMED:
        record_work(workspace, contract)
        call_supervisor(workspace)
    elif contract.delivery:
        waiter = caller.session.dialog if caller.session else None
        until = now() + timedelta(seconds=wait)
        workspace.record(records.ProofAwaited(contract.delivery, waiter, until))
    contract = wait_while(
        workspace, caller, find_contract(workspace, contract.id), _is_running, wait
    )
    mark_news_heard(workspace, caller, contract)
    if contract.delivery is None or not (contract.is_open or contract.status is Status.CONSUMED):
        last = contract.history[-1]
        raise BadInput(f"while {contract.id}'s check ran, {last.who} {last.what}. Stop work on it.")
    return contract


def _is_running(workspace: Workspace, contract: Contract) -> bool:
    is_waiting = contract.status is Status.DELIVERED and not (
        contract.current_proof or contract.held
    )
    is_here = (dialog := venue(contract)) is not None and not dialog.host
    return is_waiting and is_here and not check_distrust(workspace, contract)


def _movable(
    workspace: Workspace, caller: Caller, contract_id: str, status: Status
) -> tuple[Contract, Actor]:
    contract, actor = contract_and_actor(workspace, caller, contract_id)
    if not contract.can_become(status):
        raise BadInput(f"{contract.id} is already {contract.status.in_words}. Open a new contract.")
    return contract, actor
