"""A notice: one thing to tell a session, once."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum


class Rank(IntEnum):
    """The order of a briefing, most urgent first."""

    ANSWER = -1
    """Our side of an exchange with the person."""
    RULE = 0
    INTRODUCTION = 1
    REFUTED = 2
    OVERDUE = 3
    CONTRACT = 4
    HANDOFF = 5
    MESSAGE = 6
    PROBLEM = 7
    RECALLED = 8


@dataclass(frozen=True, slots=True)
class Notice:
    key: str
    version: str
    """It is said again when this changes."""
    rank: Rank
    text: str
    """Users' words in it have been through `scanner.text.quote`."""
    subject: str | None = None
    """The id by which it is dismissed or snoozed."""
    is_news: bool = False
    """News goes to the sessions of the day; the rest is told to every new session too."""
    wakes: bool = False
    is_result: bool = False
    """It moves a job on, so a wake for it doesn't count against the limit."""
    interrupts: bool = False
    """It is bad news for work under way, so it comes at the next tool call."""
    file: str | None = None
    """A note whose claims' verdicts go beside it."""
    has_lapsed: Callable[[], bool] | None = None
    """A costly test, made only before repeating it to a later session."""
    for_person: str | None = None
    """A line to show the person as well."""
    repeats: bool = False
    """It is said even if the session has heard this version."""
