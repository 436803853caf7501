"""Print a contract as it stands after a command."""

from mesh.briefing.proof_words import (
    detail_lines,
    how_to_dispute,
    how_to_go_on,
    proof_of,
    work_of,
)
from mesh.cli.rows import contract_row
from mesh.cli.terminal import COLOURS, emit, say, table
from mesh.merging.landed import is_landed, note_all_landed
from mesh.reports.as_json import contract_json
from mesh.verifier.claim_status import check_standing
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract
from scanner.proofs import Verdict
from scanner.text.quote import one_line

_MOST_NAMED = 10


def print_contract(workspace: Workspace, contract: Contract, as_json: bool) -> None:
    if is_landed(workspace, contract) is not None:
        note_all_landed(workspace)
    if as_json:
        emit({"contract": contract_json(workspace, contract, now())})
        return
    table([contract_row(workspace, contract)[:-1]])
    say(f"  {one_line(contract.deliverable)}")
    _print_check(workspace, contract)
    _print_who_is_next(contract)
    _print_result(contract)
    if contract.after:
        say(f"  after: {', '.join(contract.after)}")
    for blocker in workspace.state.blockers_of(contract):
        say(f"  its prerequisite {blocker} isn't done", "yellow")
    if contract.work and contract.work.snapshot.dirty and is_landed(workspace, contract) is False:
        say("  Commit the work, or it can't land.", "yellow")


def _print_check(workspace: Workspace, contract: Contract) -> None:
    judgement = check_standing(workspace, contract)
    if judgement is None:
        return
    least = f" (at least {contract.min_passed} tests)" if contract.min_passed else ""
    sealed = ", and sealed tests" if contract.sealed_tests else ""
    say(f"  check: {one_line(contract.check or '')}{least}{sealed}")
    reason = f": {judgement.reason}" if judgement.reason else ""
    is_due = contract.delivery or judgement.verdict is not Verdict.UNVERIFIED
    if is_due and not (contract.awaits_giver or contract.sent_back or contract.strength):
        say(f"  {judgement.verdict}{reason}", COLOURS.get(judgement.verdict))


def _print_who_is_next(contract: Contract) -> None:
    if contract.sent_back:
        say(f"  sent back: {one_line(contract.sent_back)}", "yellow")
        say(f"  {how_to_go_on(contract)}")
    if contract.held:
        say(f"  held: {contract.held}", "yellow")
    if contract.disputed:
        say(f"  disputed: {one_line(contract.disputed)}", "yellow")
        say(f"  It waits for {contract.giver} or the person to amend, approve or reopen it.")
    elif contract.held:
        say(f"  It waits for {contract.giver} or the person to approve or reopen it.")
        say("  If the work isn't done, its receiver can do it and say done again.")
        say(f"  {how_to_dispute(contract)}")


def _print_result(contract: Contract) -> None:
    for label, text in (
        (f"{contract.strength} proof", contract.strength and proof_of(contract)),
        ("work", work_of(contract)),
        ("result", contract.note),
    ):
        if text:
            say(f"  {label}: {one_line(text)}")
    for line in detail_lines(contract, _MOST_NAMED):
        say(f"  {one_line(line)}")
    if changed := contract.proof.changed_tests if contract.proof else ():
        say(f"  tests that differ from when it was asked: {', '.join(changed)}")
