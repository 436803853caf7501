"""Raise an alert for each deed in a contract's history: a finding, tampering or self-approval."""

from collections.abc import Iterator

from mesh.extensions.drift.state import alerts_in
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Event
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.text.quote import one_line

_KEPT_CHARS = 480


def raise_alerts(workspace: Workspace) -> None:
    """An alert's id and time follow from its deed, so it doesn't matter when this is called."""
    with workspace.lock():
        known = alerts_in(workspace).all
        contracts = workspace.state.contracts.values()
        alerts = (alert for contract in contracts for alert in _alerts_of(workspace, contract))
        workspace.record(*(alert for alert in alerts if alert.alert_id not in known))


def _alerts_of(workspace: Workspace, contract: Contract) -> Iterator[records.AlertRaised]:
    for event in contract.history:
        if event.deed and (dialog := _doer(contract, event)):
            yield records.AlertRaised(
                alert_id=f"a-{short_hash(contract.key, event.id, length=8)}",
                dialog=dialog,
                session=event.session or "",
                about=event.deed,
                text=one_line(f"{contract.id}: {event.what}", _KEPT_CHARS),
                reason=one_line(f"in {contract.id}, {event.who} {event.what}", _KEPT_CHARS),
                action=f"Read `mesh contract show {contract.id}` before you rely on this work.",
                anchor=None,
                cursor=workspace.catalog.cursor(),
                at=event.at,
            )


def _doer(contract: Contract, event: Event) -> str | None:
    """The verifier finds a deed in the work of whoever delivered last before it."""
    if event.dialog:
        return event.dialog
    earlier = contract.history[: contract.history.index(event)]
    delivered = [one.dialog for one in earlier if one.kind == "delivered" and one.dialog]
    return next(reversed(delivered), None) or next((one.id for one in contract.owed_by), None)
