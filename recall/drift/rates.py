"""How often alerts fire, and how often they are answered."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from scanner.journal.alerts import OPEN, Alert

STATUSES = ("acknowledged", "ignored", "fp", "tp")


@dataclass(frozen=True, slots=True)
class Window:
    window_hours: int
    fires: int
    acked: int
    rate: float
    """Any answer counts, so this measures response and not a change of course."""
    false: int
    false_rate: float


def window(alerts: Iterable[Alert], hours: int, now: datetime) -> Window:
    statuses = [alert.status for alert in alerts if now - alert.at <= timedelta(hours=hours)]
    fires, false = len(statuses), statuses.count("fp")
    acked = fires - statuses.count(OPEN)
    return Window(hours, fires, acked, acked / (fires or 1), false, false / (fires or 1))
