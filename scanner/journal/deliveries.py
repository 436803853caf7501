"""What each session has been shown, and what has been silenced."""

from collections import deque
from dataclasses import dataclass, field
from datetime import datetime

from scanner.journal import records
from scanner.journal.packed import Packed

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
        self._first: Packed[tuple[str, str], datetime] = Packed()
        self._read: Packed[tuple[str, str], tuple[str, datetime]] = Packed()
        self._silenced: dict[tuple[str, str | None], datetime | None] = {}
        self.recalled: Packed[str, tuple[int, datetime]] = Packed()
        """For each note, how often and when last it was put into a prompt."""
        self.notified: set[tuple[str, str]] = set()
        """The contracts and deadlines for which ``delivery.notify`` has run."""
        self.agents: dict[str, str] = {}
        self._recalls: Packed[str, deque[tuple[str, datetime]]] = Packed()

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

    def begin_context(self, record: records.ContextBegan) -> None:
        self._open(record.session, Context(record.at))
        if record.dialog and record.agent:
            self.agents[record.dialog] = record.agent

    def add_shown(self, record: records.Shown) -> None:
        context = self._contexts.get(record.session) or Context(record.at)
        self._open(record.session, context)
        context.shown.update(record.items)
        for key, version in record.items.items():
            if key.startswith("note:"):
                self._count_recall(key.removeprefix("note:"), record)
            else:
                self._first.setdefault((key, record.dialog), record.at)
                context.unread[key] = version
        if not record.at_start:
            for key, version in context.unread.items():
                if self.sight_of(key, version, record.dialog) is None:
                    self._read[key, record.dialog] = (version, record.at)
            context.unread.clear()

    def silence(self, record: records.Silenced) -> None:
        self._silenced[record.subject.lower(), record.dialog] = record.until

    def add_notified(self, record: records.Notified) -> None:
        self.notified.add((record.contract, record.deadline))

    def _open(self, session: str, context: Context) -> None:
        """Make it the latest context, and drop the one that has been quiet for longest."""
        self._contexts.pop(session, None)
        self._contexts[session] = context
        if len(self._contexts) > _MOST_SESSIONS:
            del self._contexts[next(iter(self._contexts))]

    def _count_recall(self, file: str, record: records.Shown) -> None:
        uses = self.recalled[file][0] if file in self.recalled else 0
        self.recalled[file] = (uses + 1, record.at)
        if record.dialog not in self._recalls:
            self._recalls[record.dialog] = deque(maxlen=_LATEST_RECALLS)
        self._recalls[record.dialog].append((file, record.at))
