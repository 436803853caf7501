"""A dialog's standing in a few words, the worst first."""

from datetime import datetime, timedelta

from mesh.reports.stuck_sessions import stuck_sessions
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import find_claim
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_span
from scanner.contracts.model import Contract
from scanner.dialogs.directory import Dialog
from scanner.proofs import Verdict
from scanner.text.quote import one_line

TREE_SECONDS = 0.3


def line_for(workspace: Workspace, dialog: Dialog, now: datetime, unread: int = 0) -> str:
    name = f"mesh {one_line(dialog.name, 40)}"
    if workspace.state.paused:
        return f"{name} · paused"
    contracts = contracts_of(workspace, dialog, now)
    owed = [contract for contract in contracts if dialog in contract.owed_by]
    stuck = stuck_sessions(workspace, live_sessions(workspace.home), now)
    counts = (
        ("{} waiting for you", sum(one.dialog != dialog for one in stuck)),
        ("{} held", sum(contract.awaits_giver for contract in contracts)),
        ("{} refuted", _refuted(workspace, dialog, now)),
        ("{} overdue", sum(contract.is_overdue(now) for contract in contracts)),
        ("{} unread", unread),
        ("owes {}" + _next_due(owed, now), len(owed)),
        ("awaits {}", len(contracts) - len(owed)),
    )
    return " · ".join([name, *(words.format(count) for words, count in counts if count)])


def contracts_of(workspace: Workspace, dialog: Dialog, now: datetime) -> list[Contract]:
    """Return the open contracts that ``dialog`` owes or gave, less the silenced ones."""
    state = workspace.state
    return [
        contract
        for contract in state.contracts_near(dialog)
        if contract.is_open
        and dialog in (contract.asker, *contract.owed_by)
        and not contract.involves(state.forgotten)
        and not state.deliveries.is_silenced(contract.id, dialog.id, now)
    ]


def _next_due(owed: list[Contract], now: datetime) -> str:
    spans = [c.deadline - now for c in owed if c.deadline and c.deadline >= now]
    # The line is rewritten once a minute, so seconds would stand still.
    return f" (due in {describe_span(max(min(spans), timedelta(minutes=1)))})" if spans else ""


def _refuted(workspace: Workspace, dialog: Dialog, now: datetime) -> int:
    state, trees = workspace.state, Trees(workspace, TREE_SECONDS)
    suspects = (
        find_claim(workspace, check.claim, check.file)
        for check in state.evidence.doubted_checks()
        if check.verdict is Verdict.REFUTED
        and check.dialog == dialog.id
        and not state.deliveries.is_silenced(check.claim, dialog.id, now)
    )
    return sum(standing(workspace, f, trees).verdict is Verdict.REFUTED for f in suspects if f)
