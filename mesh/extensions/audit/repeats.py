"""Score how surely a statement says that a task's work is there already.

Closeness alone can't tell a repeat from new work on the same topic. What does is whether each word
of the task has its counterpart: "throttle" answers "rate limit", and nothing answers "CAPTCHA".
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mesh.extensions.audit.statements import Statement
from mesh.extensions.audit.wording import is_same_kind_of_work, names_in, subject_of, without_frame

if TYPE_CHECKING:
    from recall.encoder import Vectors
from recall.terms import terms_of

# Weights beside closeness, rounded from a logistic fit on the benchmark's tuned sets.
_COVER, _WIDEST_GAP, _FIRST_WORD, _STRANGE_NAME, _LENGTH, _TOOL = 2.0, 3.4, 0.4, 0.5, 0.1, 0.35
_BAR = 2.38
_BAR_BY_WORDS, _NAME_BY_WORDS = 0.45, 0.15
# A word without its own stem in the statement is taken to be this near until it is looked up.
_USUAL_KINSHIP = 0.35
# Past this many terms, a longer task is no surer a match.
_ENOUGH_TERMS = 6
_DOUBT_TERMS = 1.5


@dataclass(frozen=True, slots=True)
class Wish:
    """A task, as it is compared."""

    task: str
    text: str
    wants_tool: bool
    """It asks for a skill or an agent."""
    shares: dict[str, float]
    """Each term's part of the whole, by rarity."""
    names: set[str]

    @classmethod
    def of(cls, task: str, rarities: Mapping[str, float]) -> "Wish":
        text, wants_tool = without_frame(task)
        weights = {term: rarities.get(term, 1.0) for term in subject_of(text)}
        shares = {term: weight / sum(weights.values()) for term, weight in weights.items()}
        return cls(task, text, wants_tool, shares, names_in(task) & shares.keys())

    def could_be(self, statement: Statement) -> bool:
        if self.wants_tool and statement.source == "file" and statement.name:
            return False
        return is_same_kind_of_work(self.task, f"{statement.text} {statement.context}")

    def covered_by(self, terms: frozenset[str]) -> float:
        return sum(share for term, share in self.shares.items() if term in terms)


@dataclass(frozen=True, slots=True)
class Match:
    wish: Wish
    statement: Statement
    terms: frozenset[str]
    """The statement's."""
    closeness: float | None
    """Nothing without a model."""
    kinship: Mapping[str, float] | None = None
    """For each term of the task that the statement lacks, how near its nearest word is."""

    @property
    def margin(self) -> float:
        """How far it is from the bar for a repeat; above 0 for one."""
        wish, kinship = self.wish, self.kinship or {}
        count = min(len(wish.shares), _ENOUGH_TERMS)
        has_strange_name = bool(wish.names - self.terms)
        if self.closeness is None:
            covered = wish.covered_by(self.terms) * count / (count + _DOUBT_TERMS)
            names = self.is_called_by_name - has_strange_name
            return covered + _NAME_BY_WORDS * names - _BAR_BY_WORDS
        answered = {
            term: 1.0 if term in self.terms else kinship.get(term, _USUAL_KINSHIP)
            for term in wish.shares
        }
        # One telling word with no counterpart makes new work: "a *date* path convertor".
        gaps = [share * (1 - answered[term]) for term, share in wish.shares.items()] or [1.0]
        is_tool = self.statement.source in ("skill", "agent")
        return (
            self.closeness
            + _COVER * (1 - sum(gaps))
            - _WIDEST_GAP * max(gaps)
            + _FIRST_WORD * next(iter(answered.values()), 0)
            - _STRANGE_NAME * has_strange_name
            + _LENGTH * count
            + _TOOL * (is_tool or -wish.wants_tool)
            - _BAR
        )

    @property
    def is_called_by_name(self) -> bool:
        """The task holds every word of a definition's or a skill's name."""
        name = set(subject_of(self.statement.name)) if self.statement.name else set()
        return len(name) > 1 and name <= self.wish.shares.keys()

    def words(self) -> tuple[dict[str, str], list[str]]:
        """Return the task's words that the statement lacks, by term, and the statement's."""
        lacking = {t: w for t, w in _words(self.wish.text).items() if t not in self.terms}
        return lacking, list(_words(self.statement.text).values()) if lacking else []

    def word_by_word(self, directions: Mapping[str, "Vectors"]) -> "Match":
        lacking, offered = self.words()
        kinship = {
            term: max(float(directions[word] @ directions[other]) for other in offered)
            for term, word in lacking.items()
            if offered
        }
        return replace(self, kinship=kinship)


def _words(text: str) -> dict[str, str]:
    return {
        terms[-1]: w.lower() for w in re.findall(r"[A-Za-z]{2,}", text) if (terms := terms_of(w))
    }
