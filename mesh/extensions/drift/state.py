"""Drift alerts and their answers, folded from the journal."""

from dataclasses import dataclass, replace
from datetime import datetime

from msgspec import Struct

from mesh.workspace import Workspace
from scanner.journal import records

OPEN = "open"


@dataclass(frozen=True, slots=True)
class Alert:
    alert_id: str
    at: datetime
    kind: str
    """``prompt``, ``command``, ``message``, or the kind of a deed in a contract."""
    dialog: str
    session: str
    text: str
    reason: str
    action: str
    anchor: str | None = None
    cursor: tuple[str, int] = ("", 0)
    """Where the catalog stood. Only a note that changed later can answer it."""
    status: str = OPEN
    answered_by: frozenset[str] = frozenset()
    """``person``, ``agent`` or both. The first release didn't record who ran the command."""


class Alerts:
    extension = "drift"

    def __init__(self) -> None:
        self.all: dict[str, Alert] = {}
        self.open: dict[str, Alert] = {}
        self.factors: dict[str, float] = {}
        """What feedback has done to the weight of each anchor."""
        self._latest: dict[tuple[str, str], str] = {}
        self._weighed: dict[str, tuple[str, float]] = {}

    def apply(self, record: records.Record) -> None:
        if isinstance(record, records.AlertRaised):
            self.add(record)
        elif isinstance(record, records.AlertAnswered):
            self.answer(record)
        elif isinstance(record, records.AnchorReweighted):
            self.reweight(record)

    def add(self, record: records.AlertRaised) -> None:
        alert = Alert(
            alert_id=record.alert_id,
            at=record.at,
            kind=record.about,
            dialog=record.dialog,
            session=record.session,
            text=record.text,
            reason=record.reason,
            action=record.action,
            anchor=record.anchor,
            cursor=record.cursor,
        )
        self.all[alert.alert_id] = self.open[alert.alert_id] = alert
        self._latest[alert.dialog, alert.text] = alert.alert_id

    def answer(self, record: records.AlertAnswered) -> None:
        # An answer can outlive its alert, whose line was torn.
        alert = self.all.get(record.alert_id)
        if alert is None:
            return
        if record.status != alert.status:
            self._take_back(alert)
        who = record.by or ("unknown" if record.source == "command" else "agent")
        answered_by = alert.answered_by | {who}
        self.all[alert.alert_id] = replace(alert, status=record.status, answered_by=answered_by)
        self.open.pop(alert.alert_id, None)

    def reweight(self, record: records.AnchorReweighted) -> None:
        alert = self.all.get(record.alert_id)
        if alert and alert.anchor and record.status == alert.status:
            self._take_back(alert)
            self._weighed[alert.alert_id] = alert.anchor, record.factor
            self.factors[alert.anchor] = self.factors.get(alert.anchor, 1.0) * record.factor

    def latest(self, dialog: str, text: str) -> Alert | None:
        return self.all.get(self._latest.get((dialog, text), ""))

    def awaits_weighing(self, alert: Alert) -> bool:
        """Say whether the answer to ``alert`` has yet to be tried on its anchor."""
        is_feedback = alert.anchor is not None and alert.status in ("fp", "tp")
        return is_feedback and alert.alert_id not in self._weighed

    def _take_back(self, alert: Alert) -> None:
        if weighed := self._weighed.pop(alert.alert_id, None):
            anchor, factor = weighed
            self.factors[anchor] /= factor


class Turn(Struct):
    raised: list[str] = []
    """The ids of the alerts raised in a session's current turn."""


def alerts_in(workspace: Workspace) -> Alerts:
    return workspace.state.extensions.folded(Alerts)
