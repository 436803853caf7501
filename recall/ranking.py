"""Score a note by words and meaning, and decide whether it is worth a prompt's attention.

Both signals have an absolute scale. Stretching each to the best candidate, as rank fusion does,
would make the least bad note look good and let one stray word outvote the meaning.
"""

import math
from dataclasses import dataclass

from recall.conversation import lacks_subject
from recall.lexical import Match, Weights
from recall.snapshot import Indexed

_PASSAGE_MEANING = 0.6
_NOTE_MEANING = 0.15
_PASSAGE_WORDS = _NOTE_WORDS = 0.5

_EVIDENCE_ENOUGH = 0.99
_WORDS_IN_EVIDENCE = 0.7
# With more passages to choose from, the nearest unrelated one is nearer.
_USUAL_CHUNKS, _CROWDING = 200, 0.06
# Few prompts about the work are closer than this to prompts about the conversation.
_USUAL_CONVERSATION, _CONVERSATION_WEIGHT = 1.15, 2.0
_NEARLY = 0.1

# The closeness of a note without vectors whose words are just enough.
_GUESSED_CLOSENESS = 0.85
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
    second_chunk: int | None = None
    nearly_relevant: bool = False
    terms: tuple[str, ...] = ()
    """The query's terms that it holds."""


def scored(
    note: Indexed,
    match: Match,
    closeness: list[float] | None,
    weights: Weights,
    hybrid: bool,
    conversation: float = 0.0,
) -> Scored:
    """Score one note by its words and its meaning.

    ``closeness`` has a value for each chunk, or is ``None`` if the note has no vectors.

    ``conversation`` is how close the prompt is to prompts about the conversation itself.
    """
    terms = len(weights.counts)
    words = (match.whole + max(match.chunks)) / 2 * terms / (terms + _DOUBT_TERMS)
    talk = _CONVERSATION_WEIGHT * max(0.0, conversation - _USUAL_CONVERSATION)
    if closeness is None:
        evidence = 0.0 if lacks_subject(match, weights) else words
        needed = _WORDS_ENOUGH + talk
        # Among notes with vectors, a new one is taken to be as close as its words suggest.
        guess = min(1.0, _GUESSED_CLOSENESS * words / _WORDS_ENOUGH) if hybrid else 0.0
        meanings = [guess] * len(match.chunks)
    else:
        meanings = closeness
        evidence = max(closeness) + _WORDS_IN_EVIDENCE * words
        crowding = _CROWDING * math.log(max(weights.size.chunks, 1) / _USUAL_CHUNKS)
        needed = _EVIDENCE_ENOUGH + crowding + talk

    passages = [
        _PASSAGE_MEANING * meaning + _PASSAGE_WORDS * matched
        for meaning, matched in zip(meanings, match.chunks, strict=True)
    ]
    best, *others = sorted(range(len(passages)), key=passages.__getitem__, reverse=True)
    parts = {
        "meaning": _PASSAGE_MEANING * meanings[best]
        + _NOTE_MEANING * sum(meanings) / len(meanings),
        "words": _PASSAGE_WORDS * match.chunks[best] + _NOTE_WORDS * match.whole,
    }
    why: dict[str, float | str] = {**parts, "evidence": evidence, "needed": needed}
    if closeness:
        why["closeness"] = max(closeness)
    if talk:
        why["conversation"] = talk
    why["terms"] = " ".join(match.terms)
    return Scored(
        note,
        score=sum(parts.values()),
        chunk=best,
        relevant=evidence >= needed,
        why=why,
        second_chunk=others[0] if others else None,
        nearly_relevant=closeness is not None and evidence >= needed - _NEARLY,
        terms=tuple(match.terms),
    )
