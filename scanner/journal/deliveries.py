"""What each session has been shown, what came of it, and what has been silenced."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime

from scanner.journal.log import Record

_MOST_SESSIONS = 200
_LATEST_RECALLS = 50


@dataclass(slots=True)
class Context:
    """What one session's model has been told since ``began``: its start or last compaction."""

    began: datetime
    shown: dict[str, str] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    """What it was handed at its start. No model reads that until there is a prompt."""


class Deliveries:
    def __init__(self) -> None:
        self._contexts: dict[str, Context] = {}
        self._first: dict[tuple[str, str], datetime] = {}
        self._read: dict[tuple[str, str], tuple[str, datetime]] = {}
        self._silenced: dict[tuple[str, str | None], datetime | None] = {}
        self.recalled: dict[str, tuple[int, datetime]] = {}
        """For each note, how often and when last it was put into a prompt."""
        self.outcomes: dict[str, list[tuple[float, int, datetime]]] = {}
        """For each note, the impact of each outcome, with its uses by then and the time."""
        self.settled: set[str] = set()
        """The contracts and claims whose outcome has been counted."""
        self._recalls: dict[str, deque[tuple[str, datetime]]] = {}

    def context(self, session: str) -> Context | None:
        return self._contexts.get(session)

    def first_sight(self, key: str, dialog: str) -> datetime | None:
        """Return when any session of ``dialog`` was first shown ``key``."""
        return self._first.get((key, dialog))

    def sight_of(self, key: str, version: str, dialog: str) -> datetime | None:
        """Return when a model of ``dialog`` first read this version, if it is the latest read."""
        latest, at = self._read.get((key, dialog), (None, None))
        return at if latest == version else None

    def recalled_for(self, dialog: str, since: datetime, until: datetime) -> list[str]:
        """Return those of the notes last recalled for ``dialog`` that came within a span."""
        return [file for file, at in self._recalls.get(dialog, ()) if since <= at <= until]

    def is_silenced(self, subject: str, dialog: str | None, now: datetime) -> bool:
        if not self._silenced:
            return False
        ends = (self._silenced.get((subject.lower(), who), now) for who in (None, dialog))
        return any(end is None or now < end for end in ends)

    def last_snooze(self, subject: str, dialog: str) -> datetime | None:
        """Return the end of the latest snooze of ``subject`` that concerns ``dialog``."""
        ends = (self._silenced.get((subject.lower(), who)) for who in (None, dialog))
        return max(filter(None, ends), default=None) if self._silenced else None

    def snooze_ends(self) -> list[datetime]:
        return [end for end in self._silenced.values() if end]

    def on_context(self, record: Record, at: datetime) -> None:
        self._contexts.pop(record["session"], None)
        self._contexts[record["session"]] = Context(at)
        if len(self._contexts) > _MOST_SESSIONS:
            del self._contexts[next(iter(self._contexts))]

    def on_shown(self, record: Record, at: datetime) -> None:
        if record["session"] not in self._contexts:
            self.on_context(record, at)
        context = self._contexts[record["session"]] = self._contexts.pop(record["session"])
        context.shown.update(record["items"])
        for key, version in record["items"].items():
            if key.startswith("note:"):
                self.recalled[key[5:]] = (self.recalled.get(key[5:], (0, at))[0] + 1, at)
                recalls = self._recalls.setdefault(record["dialog"], deque(maxlen=_LATEST_RECALLS))
                recalls.append((key[5:], at))
            else:
                self._first.setdefault((key, record["dialog"]), at)
                context.unread[key] = version
        if not record.get("at_start"):
            for key, version in context.unread.items():
                if self.sight_of(key, version, record["dialog"]) is None:
                    self._read[key, record["dialog"]] = (version, at)
            context.unread.clear()

    def on_outcome(self, record: Record, at: datetime) -> None:
        # Two processes may have seen it at once.
        if record["subject"] not in self.settled:
            self.settled.add(record["subject"])
            for file, share in record["notes"].items():
                self.outcomes.setdefault(file, []).append((share["impact"], share["uses"], at))

    def on_silenced(self, record: Record, at: datetime) -> None:
        until = record["until"] and datetime.fromisoformat(record["until"])
        self._silenced[record["subject"].lower(), record["dialog"]] = until
