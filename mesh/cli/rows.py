"""A contract as one line, the same in every command."""

from mesh.briefing.status_words import in_words
from mesh.merging.landed import is_landed
from mesh.reports.as_json import delivery_of
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.model import Contract, Status
from scanner.text.quote import one_line


def contract_row(workspace: Workspace, contract: Contract) -> list[str]:
    status = in_words(contract)
    if contract.is_open and workspace.state.blockers_of(contract):
        status += " (blocked)"
    elif (landed := is_landed(workspace, contract)) is not None:
        status += " (landed)" if landed else " (not in main)"
    elif contract.status is Status.OUTSTANDING and not contract.sent_back:
        delivery = delivery_of(workspace, contract)
        status += " (read)" if delivery == "shown" else f" ({delivery})"
    due = (
        describe_deadline(contract.deadline, now())
        if contract.is_open and contract.deadline
        else ""
    )
    giver = f"the person (in {contract.giver})" if contract.by_person else contract.giver
    parties = f"{giver} → {contract.receiver}"
    return [contract.id, parties, status, due, one_line(contract.deliverable, 80)]
