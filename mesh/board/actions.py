"""What the board's keys do. Each returns what to tell the person."""

import os
from dataclasses import replace
from types import ModuleType

from mesh.board.details import describe, verdict_lines
from mesh.board.rows import Row
from mesh.contracts import commands
from mesh.contracts.review import review
from mesh.contracts.steps import find_contract
from mesh.dialogs.caller import Caller
from mesh.reports.dismiss import silence
from mesh.reports.needs import extension_needs
from mesh.verifier.asker import asker_of
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.claim_targets import choose
from mesh.verifier.deliveries import prove
from mesh.verifier.execute import verify_claims
from mesh.verifier.note_claims import NoteClaim
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.model import Review, Status
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput, NotPermitted
from scanner.text.quote import one_line
from verify.commands.grammar import check_claim


def verify(workspace: Workspace, caller: Caller, row: Row) -> str:
    """Run a claim or a contract's check now, and return the result in full."""
    if row.kind == "contract":
        return _run_check(workspace, caller, row)
    found, _ = choose(workspace, caller, [row.subject])
    [(filed, judgement)] = verify_claims(workspace, found, caller)
    heading = f"{filed.id}  {one_line(filed.claim.text)}"
    return "\n".join([heading, "", *verdict_lines(workspace, judgement)])


def extend(workspace: Workspace, caller: Caller, row: Row, due: str) -> str:
    contract = commands.extend(workspace, _at_giver(workspace, caller, row), row.subject, due)
    return f"{contract.id} is {describe_deadline(contract.deadline, now())}."


def cancel(workspace: Workspace, caller: Caller, row: Row, reason: str) -> str:
    caller = _at_giver(workspace, caller, row)
    contract = commands.move(workspace, caller, row.subject, Status.CANCELLED, reason or None)
    return f"{contract.id} is {contract.status.in_words}."


def dismiss(workspace: Workspace, caller: Caller, row: Row) -> str:
    subject = silence(workspace, caller, row.subject, None)
    return f"Dismissed. `mesh snooze {subject} --for 0s` undoes it."


def approve(workspace: Workspace, caller: Caller, row: Row) -> str:
    if row.kind == "contract":
        review(workspace, _at_giver(workspace, caller, row), row.subject, Review.APPROVED)
        return f"Approved {row.subject}."
    _source_of(workspace, row).approve(workspace, caller, row.subject)
    return f"Approved {row.subject}."


def reject(workspace: Workspace, caller: Caller, row: Row) -> str:
    if row.kind == "contract":
        review(workspace, _at_giver(workspace, caller, row), row.subject, Review.REOPENED)
        return f"Reopened {row.subject}."
    _source_of(workspace, row).reject(workspace, caller, row.subject)
    return f"Rejected {row.subject}."


def _source_of(workspace: Workspace, row: Row) -> ModuleType:
    """Return the extension's module that listed this need."""
    return next(source for source in extension_needs(workspace) if row.kind == source.KIND)


def _run_check(workspace: Workspace, caller: Caller, row: Row) -> str:
    """Run a contract's check, and describe the result.

    Only a delivered contract is closed by its check. For any other it is a look ahead.
    """
    contract = find_contract(workspace, row.subject)
    dialog = venue(contract)
    if not (dialog and contract.check) or dialog.host:
        raise BadInput(f"{contract.id} has no check, or no checkout on this host to run it in.")
    if not caller.is_person and (reason := check_distrust(workspace, contract)):
        raise NotPermitted(reason)
    if contract.status is Status.DELIVERED and not contract.unread:
        prove(workspace, contract, asker_of(caller))
        return describe(workspace, caller, row)
    claim = check_claim(contract.check, contract.min_passed)
    filed = NoteClaim(contract.id, claim, None, dialog, Place(dialog.checkout, dialog.project))
    [(_, judgement)] = verify_claims(workspace, [filed], caller)
    heading = f"The check of {contract.id} as {dialog.name} stands now. Nobody has said done yet."
    return "\n".join([heading, "", *verdict_lines(workspace, judgement)])


def _at_giver(workspace: Workspace, caller: Caller, row: Row) -> Caller:
    """Return the caller as if they stood in the giver's checkout.

    The person's step is filed with the giver, lest the board's own folder become a dialog.
    """
    contract = find_contract(workspace, row.subject)
    parties = filter(None, (contract.asker, contract.opener, *contract.owers))
    dialog = next((p for p in parties if not p.host and os.path.isdir(p.checkout)), None)
    if not (caller.is_person and dialog):
        return caller
    return replace(caller, place=Place(dialog.checkout, dialog.project), label=dialog.label)
