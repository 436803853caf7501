"""What the journal knows of sessions' turns: where each began, and what its changes broke."""

from datetime import datetime, timedelta

from scanner.journal import records
from scanner.proofs import Snapshot

_KEPT_STARTS = 200
_START_HOLDS_FOR = timedelta(days=7)
_REST_PER_SECOND = 3
"""So that these checks take a quarter of one core."""


class Turns:
    def __init__(self) -> None:
        self.unchecked: dict[str, records.TurnEnded] = {}
        self.checked: dict[str, records.TurnChecked] = {}
        """Each holds only a dialog's latest."""
        self._starts: dict[tuple[str, str], records.SessionStartKept] = {}
        self._last_cost: tuple[datetime, float] | None = None

    def start_of(self, dialog: str, session: str, now: datetime) -> Snapshot | None:
        kept = self._starts.get((dialog, session))
        return kept.snapshot if kept and now - kept.at < _START_HOLDS_FOR else None

    def began(self, dialog: str, session: str) -> datetime:
        """Return when the start was kept, for a session that has one."""
        return self._starts[dialog, session].at

    def starts(self, now: datetime) -> list[Snapshot]:
        return list(filter(None, (self.start_of(*key, now) for key in self._starts)))

    def has_rested(self, now: datetime) -> bool:
        if self._last_cost is None:
            return True
        ended, seconds = self._last_cost
        return not 0 <= (now - ended).total_seconds() < _REST_PER_SECOND * seconds

    def add_start(self, record: records.SessionStartKept) -> None:
        self._starts[record.dialog, record.session] = record
        if len(self._starts) > _KEPT_STARTS:
            del self._starts[next(iter(self._starts))]

    def add_end(self, record: records.TurnEnded) -> None:
        self.unchecked[record.dialog] = record

    def add_check(self, record: records.TurnChecked) -> None:
        self._last_cost = (record.at, record.seconds)
        if record.tree is None:
            return
        self.checked[record.dialog] = record
        waiting = self.unchecked.get(record.dialog)
        if waiting and waiting.turn == record.turn:
            del self.unchecked[record.dialog]
