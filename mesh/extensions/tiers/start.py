"""Where a note starts, by the frontmatter that nautilus-compass writes. We only ever read it."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import IntEnum
from typing import TypeVar

from scanner.contracts.deadlines import parse_time
from scanner.errors import BadInput
from scanner.notes.note import Note
from scanner.problems import Problem

T = TypeVar("T")

_UNSET = ("", "null", "none", "~")


class Tier(IntEnum):
    WORKING = 0
    EPISODIC = 1
    SEMANTIC = 2
    PROCEDURAL = 3

    def __str__(self) -> str:
        return self.name.lower()


USES_TO_LEAVE = {Tier.WORKING: 1, Tier.EPISODIC: 5, Tier.SEMANTIC: 20}


@dataclass(frozen=True, slots=True)
class Start:
    created: datetime
    tier: Tier = Tier.WORKING
    uses: int = 0
    impact: float = 0.0
    impact_spent: float = 0.0
    """The impact that has already moved it."""
    promote_after: int | timedelta | None = None
    """The uses or the age at which it leaves this tier, and this tier only."""
    decay_rate: float = 0.5
    forget_at: datetime | None = None
    problems: tuple[Problem, ...] = ()


def start_of(note: Note) -> Start:
    """Read a note's starting values from its frontmatter.

    A value that can't be read is a problem, and its default applies.
    """
    fields = {str(key).strip().lower().replace("-", "_"): v for key, v in note.fields.items()}
    problems = []

    def read(key: str, parse: Callable[[str], T], example: str) -> T | None:
        text = str(fields.get(key, "")).strip().lower()
        try:
            return None if text in _UNSET else parse(text)
        except (BadInput, KeyError, ValueError, OverflowError):
            message = f'can\'t read {key} "{text[:40]}", so it is ignored. Write it like {example}.'
            problems.append(Problem(note.file, None, message))
            return None

    tier = read("tier", lambda text: Tier[text.upper()], "episodic") or Tier.WORKING
    promote_after = read("promote_after", _threshold, "5_access or 7d")
    # Upstream leaves the rule of a lower tier behind when it promotes a note.
    if promote_after in [uses for lower, uses in USES_TO_LEAVE.items() if lower < tier]:
        promote_after = None
    decay_rate = read("decay_rate", _share, "0.5, from 0 to 1")
    return Start(
        created=read("created_at", parse_time, "2027-01-08")
        or read("timestamp", parse_time, "2027-01-08")
        or datetime.fromtimestamp(max(note.modified, 0), UTC),
        tier=tier,
        uses=max(read("reinforce_count", int, "3") or 0, 0),
        impact=read("cumulative_impact", _number, "1.5") or 0.0,
        impact_spent=read("tier_last_changed_at_impact", _number, "1.5") or 0.0,
        promote_after=promote_after,
        decay_rate=0.5 if decay_rate is None else decay_rate,
        forget_at=read("forget_at", parse_time, "2027-01-08T18:00+09:00"),
        problems=tuple(problems),
    )


def _threshold(text: str) -> int | timedelta:
    match = re.fullmatch(r"(\d{1,6})[ _]?(?:(access(?:es)?)|d|days?)", text)
    if not match:
        raise ValueError(text)
    return int(match[1]) if match[2] else timedelta(days=int(match[1]))


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _share(text: str) -> float:
    if not 0 <= (share := float(text)) <= 1:
        raise ValueError(text)
    return share
