"""A contract as one line, the same in every command."""

from mesh.reports.as_json import delivery_of
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.model import Contract, Status
from scanner.text.quote import one_line


def contract_row(workspace: Workspace, contract: Contract) -> list[str]:
    status = str(contract.status)
    if contract.status is Status.OUTSTANDING:
        status += f" ({delivery_of(workspace, contract)})"
    due = describe_deadline(contract.deadline, now()) if contract.is_open else ""
    parties = f"{contract.giver} → {contract.receiver}"
    return [contract.id, parties, status, due, one_line(contract.deliverable, 80)]
