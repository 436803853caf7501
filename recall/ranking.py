"""Score a note by words and meaning, and decide whether it is worth a prompt's attention.

Both signals have an absolute scale. Stretching each to the best candidate, as rank fusion does,
would make the least bad note look good and let one stray word outvote the meaning.
"""

import math
from dataclasses import dataclass

from recall.lexical import Match, Weights
from recall.snapshot import Indexed

_PASSAGE_MEANING = 0.6
_NOTE_MEANING = 0.15
_PASSAGE_WORDS = _NOTE_WORDS = 0.5

_CLOSE_ENOUGH = 0.85
_WORDS_IN_EVIDENCE = 0.25
# With more passages to choose from, the nearest unrelated one is nearer.
_USUAL_CHUNKS, _CROWDING = 200, 0.03

_WORDS_ENOUGH = 0.25
# Added to every query as terms that nothing matches: one word of two is chance, four of eight not.
_DOUBT_TERMS = 3


@dataclass(frozen=True, slots=True)
class Scored:
    note: Indexed
    score: float
    chunk: int
    """The position of its best chunk."""
    relevant: bool
    why: dict[str, float | str]


def scored(
    note: Indexed, match: Match, closeness: list[float] | None, weights: Weights, hybrid: bool
) -> Scored:
    """``closeness`` has a value for each chunk, or is ``None`` if the note has no vectors."""
    terms = len(weights.counts)
    words = (match.whole + max(match.chunks)) / 2 * terms / (terms + _DOUBT_TERMS)
    if closeness is None:
        evidence, needed = words, _WORDS_ENOUGH
        # Among notes with vectors, a new one is taken to be as close as its words suggest.
        guess = min(1.0, _CLOSE_ENOUGH * words / _WORDS_ENOUGH) if hybrid else 0.0
        meanings = [guess] * len(match.chunks)
    else:
        meanings = closeness
        evidence = max(closeness) + _WORDS_IN_EVIDENCE * words
        needed = _CLOSE_ENOUGH + _CROWDING * math.log(max(weights.size.chunks, 1) / _USUAL_CHUNKS)
    passages = [
        _PASSAGE_MEANING * meaning + _PASSAGE_WORDS * matched
        for meaning, matched in zip(meanings, match.chunks, strict=True)
    ]
    best = passages.index(max(passages))
    parts = {
        "meaning": _PASSAGE_MEANING * meanings[best]
        + _NOTE_MEANING * sum(meanings) / len(meanings),
        "words": _PASSAGE_WORDS * match.chunks[best] + _NOTE_WORDS * match.whole,
    }
    why: dict[str, float | str] = {**parts, "evidence": evidence, "needed": needed}
    if closeness:
        why["closeness"] = max(closeness)
    why["terms"] = " ".join(match.terms)
    return Scored(note, sum(parts.values()), best, evidence >= needed, why)
