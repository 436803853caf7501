"""Open a contract or amend its terms, and say what stands in its way."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mesh.agents import AGENTS
from mesh.briefing.find_problems import unattended, undeliverable
from mesh.briefing.heard import mark_news_heard
from mesh.briefing.mandates import gets_a_worker, project_asked
from mesh.briefing.proof_words import first_run_advice
from mesh.contracts.given_tests import give_test, seal_test
from mesh.contracts.steps import (
    contract_and_actor,
    find_contract,
    spelled_deadline,
    write_attempt,
    write_step,
)
from mesh.contracts.write_note import require_text
from mesh.dialogs.caller import Caller
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.queue import awaits_start_check
from mesh.verifier.waiting import wait_while
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status, WorkKind
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput, NotPermitted

_START_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class Terms:
    """What a giver says about the proof that it wants. What it leaves out stays as it is."""

    check: str | None = None
    min_passed: int | None = None
    kind: WorkKind | None = None
    known_failures: bool = False
    strict: bool = False
    tests: Sequence[str] = ()
    sealed: Sequence[str] = ()
    """These and ``tests`` are the giver's own, as ``FILE[=DEST]`` from ``folder``."""
    folder: Path = Path()


def open_contract(
    workspace: Workspace,
    caller: Caller,
    to: str,
    text: str,
    terms: Terms,
    due: str | None = None,
    after: Sequence[str] = (),
    agent: str | None = None,
) -> Contract:
    deadline = None if due is None else spelled_deadline(due)
    text = require_text(text, "request")
    if agent is not None and agent not in AGENTS:
        raise BadInput(f'there is no agent "{agent}". Use one of: {", ".join(AGENTS)}.')
    viewer = caller.viewer(workspace)
    prerequisites = [find_contract(workspace, name, viewer).id for name in after]
    giver, directory = caller.dialog(workspace), workspace.state.directory
    receiver = directory.named(require_text(to, "receiver's name"))
    if receiver and receiver.group != giver.group:
        raise NotPermitted(directory.nobody(to, giver))
    entry = {
        "id": f"cnt_{os.urandom(4).hex()}",
        "giver": giver.name,
        "receiver": receiver.name if receiver else to.strip(),
        "deadline": deadline,
        "deliverable": text,
        "status": str(Status.OUTSTANDING),
        "after": prerequisites or None,
        "agent": agent,
        **_entry_of(workspace, caller, terms, terms.check, directory.addressees(to, giver)),
    }
    return write_step(workspace, caller, entry, f"{giver.name} asks {entry['receiver']}: {text}")


def amend(
    workspace: Workspace, caller: Caller, contract_id: str, text: str | None, terms: Terms
) -> Contract:
    """New tests take the place of all the earlier ones of their sort."""
    contract, actor = contract_and_actor(workspace, caller, contract_id)
    if not contract.is_open:
        raise BadInput(f"{contract.id} is already {contract.status.in_words}. Reopen it first.")
    entry = _entry_of(workspace, caller, terms, terms.check or contract.check, contract.owed_by)
    entry["deliverable"] = None if text is None else require_text(text, "request")
    if not any(value is not None for value in entry.values()):
        raise BadInput("name what to change: a new request, --check, --test, --sealed or --kind.")
    if not actor.is_giver(contract):
        write_attempt(workspace, caller, contract, entry)
        raise NotPermitted(f"only its giver, {contract.giver}, may amend {contract.id}.")
    entry["id"] = contract.id
    amended = write_step(workspace, caller, entry, f"{contract.id} is amended.", actor.dialog)
    if (last := amended.history[-1]).refused and len(amended.history) > len(contract.history):
        raise NotPermitted(f"{last.who} {last.what}.")
    return amended


def _entry_of(
    workspace: Workspace,
    caller: Caller,
    terms: Terms,
    check: str | None,
    receivers: Sequence[Dialog],
) -> dict[str, Any]:
    if (terms.strict or terms.tests or terms.sealed or terms.known_failures) and check is None:
        raise BadInput(
            "--strict, --test, --sealed and --known-failures need --check, the tests' command."
        )
    if terms.min_passed is not None and (check is None or not 0 <= terms.min_passed < 10**9):
        raise BadInput("--min-passed is a count of tests, and needs --check.")
    given = [give_test(workspace, caller, test, terms.folder) for test in terms.tests]
    sealed = [seal_test(workspace, caller, test, terms.folder, receivers) for test in terms.sealed]
    return {
        "check": None if terms.check is None else require_text(terms.check, "check"),
        "min_passed": terms.min_passed,
        "kind": terms.kind and str(terms.kind),
        "known_failures": terms.known_failures or None,
        "strict": terms.strict or None,
        "acceptance_tests": given or None,
        "sealed_tests": sealed or None,
    }


def doubts(workspace: Workspace, caller: Caller, contract: Contract) -> list[str]:
    """Say what stands in the way of a new contract, while its giver is still listening."""
    from verify.run import admission
    from verify.run.request import Request

    found = [_who_is_missing(workspace, contract), _weaker_seal(workspace, contract)]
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


def _weaker_seal(workspace: Workspace, contract: Contract) -> str | None:
    owner = workspace.state.directory.named(contract.receiver.partition("@")[0])
    settings = workspace.settings_for(venue(contract) or owner).verify
    if not contract.sealed_tests or not (settings.network or settings.sandbox == "off"):
        return None
    how = "aren't confined" if settings.sandbox == "off" else "have the network"
    return f"the seal is weaker, since runs there {how}: the work's code could send the tests out."


def _who_is_missing(workspace: Workspace, contract: Contract) -> str | None:
    name = contract.receiver
    if gets_a_worker(workspace, contract):
        return None
    if project_asked(workspace, name, contract.asker) and not workspace.state.directory.named(name):
        return (
            f"nobody works in {name} yet. The person can start someone with `mesh start {name}`, "
            "or have that done for you with `mesh trust --workers N --work-from all`."
        )
    return undeliverable(workspace, name, contract.asker) or unattended(workspace, name)


def _advice_from_first_run(workspace: Workspace, caller: Caller, contract: Contract) -> str | None:
    """Wait a moment for the run. If it takes longer, the giver is told in a briefing."""
    wait_while(workspace, caller, contract, awaits_start_check, _START_SECONDS)
    return first_run_advice(workspace, contract)
