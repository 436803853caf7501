"""BM25 over the notes in scope. FTS5 proposes candidates; the scores are computed here.

Its own score can't be used: it counts notes outside the scope, gives no weight to a term in half
of a tiny store, and knows nothing of chunks.
"""

import math
from dataclasses import dataclass

from recall.schema import Selection
from recall.snapshot import Indexed, Size, Snapshot

_K1, _B = 1.2, 0.75
# Only the rarest terms propose candidates, up to this many matches, so that a search costs the
# same in a large store. Every term counts in the score.
_MOST_MATCHES = 1000


@dataclass(frozen=True, slots=True)
class Match:
    """How well a note holds the query's terms. About 1 means each of them once."""

    whole: float
    chunks: list[float]
    terms: list[str]


@dataclass(frozen=True, slots=True)
class Weights:
    size: Size
    counts: dict[str, int]
    """How many notes in scope hold each term of the query."""

    @classmethod
    def of(cls, terms: list[str], selection: Selection, snapshot: Snapshot) -> "Weights":
        counts = {term: snapshot.count(term, selection) for term in terms}
        return cls(snapshot.size(selection), counts)

    def rarity(self, count: int) -> float:
        return math.log(1 + (self.size.notes - count + 0.5) / (count + 0.5))

    def shares(self) -> dict[str, float]:
        """Return each term's part of the query, leaving out terms that no note holds.

        Those still take some of the whole: one English word in a Korean prompt is a weak match.
        """
        weights = {
            term: self.rarity(count) if count else self.rarity(0) / 2
            for term, count in self.counts.items()
        }
        total = sum(weights.values())
        return {term: weight / total for term, weight in weights.items() if self.counts[term]}


def candidates(weights: Weights, selection: Selection, snapshot: Snapshot, most: int) -> list[int]:
    rarest, matches = list[str](), 0
    for term, count in sorted(weights.counts.items(), key=lambda item: item[1]):
        matches += count
        if count and (matches <= _MOST_MATCHES or not rarest):
            rarest.append(term)
    return snapshot.matching(rarest, selection, most) if rarest else []


def match(note: Indexed, shares: dict[str, float], size: Size) -> Match:
    lines = note.terms.split("\n")[1:]
    damping = _K1 * (1 - _B + _B * note.length * size.notes / max(size.length, 1))
    whole, chunks, terms = 0.0, [0.0] * len(lines), []
    for term, share in shares.items():
        spaced = f" {term} "
        if count := note.terms.count(spaced):
            terms.append(term)
            whole += share * _saturated(count, damping)
            for position, line in enumerate(lines):
                if count := line.count(spaced):
                    chunks[position] += share * _saturated(count, _K1)
    return Match(whole, chunks, terms)


def _saturated(count: int, damping: float) -> float:
    return count * (_K1 + 1) / (count + damping)
