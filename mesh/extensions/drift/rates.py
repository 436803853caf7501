"""How often alerts fire, and how often they are answered."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from mesh.extensions.drift.state import OPEN, Alert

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
    acked_by_person: int
    acked_by_agent: int


def window(alerts: Iterable[Alert], hours: int, now: datetime) -> Window:
    recent = [alert for alert in alerts if now - alert.at <= timedelta(hours=hours)]
    statuses = [alert.status for alert in recent]
    fires, false = len(statuses), statuses.count("fp")
    acked = fires - statuses.count(OPEN)
    return Window(
        window_hours=hours,
        fires=fires,
        acked=acked,
        rate=acked / (fires or 1),
        false=false,
        false_rate=false / (fires or 1),
        acked_by_person=sum("person" in alert.answered_by for alert in recent),
        acked_by_agent=sum("agent" in alert.answered_by for alert in recent),
    )
