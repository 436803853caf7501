"""Open a contract and take it through its steps."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from mesh.briefing.find_problems import unattended, undeliverable
from mesh.briefing.heard import mark_news_heard
from mesh.briefing.proof_words import first_run_advice
from mesh.contracts.delivered_work import record_work
from mesh.contracts.given_tests import give_test
from mesh.contracts.steps import contract_and_actor, find_contract, write_attempt, write_step
from mesh.contracts.write_note import require_text
from mesh.dialogs.caller import Caller
from mesh.dialogs.membership import join
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.queue import awaits_start_check
from mesh.verifier.waiting import wait_while
from mesh.workspace import Workspace, now
from scanner.contracts.actors import Actor, refusal
from scanner.contracts.deadlines import parse_when
from scanner.contracts.model import Contract, Status, WorkKind
from scanner.errors import BadInput, NotPermitted
from scanner.journal import records

WAIT_SECONDS = 100.0
"""How long "done" waits for the check. An agent's Bash call is cut off after 120."""
_START_SECONDS = 5.0
_DONE = (Status.DELIVERED, Status.CONSUMED)


def _require_check(check: str | None, min_passed: int | None, *, is_needed: bool) -> None:
    """Refuse options that mean nothing without a check."""
    if is_needed and check is None:
        raise BadInput("--strict, --test and --known-failures need --check, the tests' command.")
    if min_passed is not None and (check is None or not 0 <= min_passed < 10**9):
        raise BadInput("--min-passed is a count of tests, and needs --check.")


def open_contract(
    workspace: Workspace,
    caller: Caller,
    to: str,
    due: str | None,
    text: str,
    check: str | None = None,
    min_passed: int | None = None,
    after: Sequence[str] = (),
    *,
    kind: WorkKind = WorkKind.FEATURE,
    known_failures: bool = False,
    strict: bool = False,
    tests: Sequence[str] = (),
    folder: Path = Path(),
) -> Contract:
    """Write a new contract. ``tests`` are the giver's own, as ``FILE[=DEST]`` from ``folder``."""
    deadline = None if due is None else _spelled(parse_when(due, now()))
    text = require_text(text, "request")
    _require_check(check, min_passed, is_needed=bool(strict or tests or known_failures))
    viewer = caller.viewer(workspace)
    prerequisites = [find_contract(workspace, name, viewer).id for name in after]
    giver = caller.dialog(workspace)
    receiver = workspace.state.directory.named(require_text(to, "receiver's name"))
    if receiver and receiver.group != giver.group:
        raise NotPermitted(workspace.state.directory.nobody(to, giver))
    entry = {
        "id": f"cnt_{os.urandom(4).hex()}",
        "giver": giver.name,
        "receiver": receiver.name if receiver else to.strip(),
        "deadline": deadline,
        "deliverable": text,
        "status": str(Status.OUTSTANDING),
        "check": check if check is None else require_text(check, "check"),
        "min_passed": min_passed,
        "after": prerequisites or None,
        "kind": None if kind is WorkKind.FEATURE else str(kind),
        "known_failures": known_failures or None,
        "strict": strict or None,
        "acceptance_tests": [give_test(workspace, caller, test, folder) for test in tests] or None,
    }
    return write_step(workspace, caller, entry, f"{giver.name} asks {entry['receiver']}: {text}")


def doubts(workspace: Workspace, caller: Caller, contract: Contract) -> list[str]:
    """Say what stands in the way of a new contract, while its giver is still listening."""
    from verify.run import admission
    from verify.run.request import Request

    lost = undeliverable(workspace, contract.receiver, contract.asker)
    found = [lost or unattended(workspace, contract.receiver), _how_to_make(workspace, contract)]
    dialog = venue(contract)
    settings = workspace.settings_for(dialog).verify
    request = Request(Path(dialog.checkout if dialog else "."), contract.check or "")
    if contract.check and (why := admission.refusal(request, settings, os.environ)):
        found.append(f"the check can't run as it stands: {why}")
    elif contract.check and dialog and (why := check_distrust(workspace, contract)):
        found.append(f"the check can't run yet. It is {why}")
    elif advice := _advice_from_first_run(workspace, caller, contract):
        found.append(advice)
        mark_news_heard(workspace, caller, contract)
    return [doubt for doubt in found if doubt]


def _how_to_make(workspace: Workspace, contract: Contract) -> str | None:
    """Say how to get the worktree that a contract names, if it is no dialog yet."""
    directory, name = workspace.state.directory, contract.receiver
    owner, _, branch = name.partition("@")
    project = directory.reachable(owner, contract.asker)
    if directory.named(name) or not (branch and project) or project.host:
        return None
    add = ["git", "-C", project.project, "worktree", "add", "-b", branch, f"../{owner}-{branch}"]
    return (
        f"if that worktree isn't there, make it with `{shlex.join(add)}`. "
        f"The person starts its session with `mesh start {name}`."
    )


def _advice_from_first_run(workspace: Workspace, caller: Caller, contract: Contract) -> str | None:
    """Wait a moment for the run. If it takes longer, the giver is told in a briefing."""
    wait_while(workspace, caller, contract, awaits_start_check, _START_SECONDS)
    return first_run_advice(workspace, contract)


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
    deadline = _spelled(parse_when(due, now()))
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


def _spelled(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds" if moment.second else "minutes")
