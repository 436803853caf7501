"""Alerts and their answers, folded from the journal."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from scanner.journal.log import Record, build

OPEN = "open"
STATUSES = ("acknowledged", "ignored", "fp", "tp")


@dataclass(frozen=True, slots=True)
class Alert:
    alert_id: str
    at: datetime
    kind: str
    """``prompt`` or ``command``."""
    dialog: str
    session: str
    text: str
    reason: str
    action: str
    anchor: str | None = None
    cursor: tuple[str, int] = ("", 0)
    """Where the catalog stood. Only a note that changed later can answer it."""
    status: str = OPEN


@dataclass(frozen=True, slots=True)
class Window:
    window_hours: int
    fires: int
    acked: int
    rate: float
    """Any answer counts, so this measures response and not a change of course."""
    false: int
    false_rate: float


class Ledger:
    def __init__(self) -> None:
        self.alerts: dict[str, Alert] = {}
        self.open: dict[str, Alert] = {}
        self.factors: dict[str, float] = {}
        """What feedback has done to the weight of each anchor."""
        self._latest: dict[tuple[str, str], str] = {}
        self._weighed: dict[str, tuple[str, float]] = {}

    def on_alert(self, record: Record) -> None:
        at = datetime.fromisoformat(record["at"])
        alert = build(Alert, record | {"kind": record["about"]}, at=at)
        self.alerts[alert.alert_id] = self.open[alert.alert_id] = alert
        self._latest[alert.dialog, alert.text] = alert.alert_id

    def on_ack(self, record: Record) -> None:
        alert = self.alerts[record["alert_id"]]
        if record["status"] != alert.status:
            self._take_back(alert)
        self.alerts[alert.alert_id] = replace(alert, status=record["status"])
        self.open.pop(alert.alert_id, None)

    def on_reweighted(self, record: Record) -> None:
        alert = self.alerts[record["alert_id"]]
        if alert.anchor and record["status"] == alert.status:
            self._take_back(alert)
            self._weighed[alert.alert_id] = alert.anchor, record["factor"]
            self.factors[alert.anchor] = self.factors.get(alert.anchor, 1.0) * record["factor"]

    def latest(self, dialog: str, text: str) -> Alert | None:
        return self.alerts.get(self._latest.get((dialog, text), ""))

    def awaits_weighing(self, alert: Alert) -> bool:
        """Say whether the answer to ``alert`` has yet to be tried on its anchor."""
        is_feedback = alert.anchor is not None and alert.status in ("fp", "tp")
        return is_feedback and alert.alert_id not in self._weighed

    def _take_back(self, alert: Alert) -> None:
        if weighed := self._weighed.pop(alert.alert_id, None):
            anchor, factor = weighed
            self.factors[anchor] /= factor


def window(alerts: Iterable[Alert], hours: int, now: datetime) -> Window:
    statuses = [alert.status for alert in alerts if now - alert.at <= timedelta(hours=hours)]
    fires, false = len(statuses), statuses.count("fp")
    acked = fires - statuses.count(OPEN)
    return Window(hours, fires, acked, acked / (fires or 1), false, false / (fires or 1))
