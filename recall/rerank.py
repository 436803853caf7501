"""Reorder the best notes by a cross-encoder, which reads the query and a passage together.

Ours reads only English. So notes in other languages keep their places, and the English ones
change places among themselves.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from recall.hits import Hit
from recall.ranking import Scored
from recall.snapshot import Snapshot

Judge = Callable[[list[list[str]]], list[float]]
"""Takes some passages of each note, and returns the best logit of as many as it had time for."""

NOTES = 10
"""Two passages of each are read."""

_LOGIT_WEIGHT = 0.08
_ASCII_SHARE = 0.95
# Words that English can't do without and other languages in its alphabet don't have.
_ENGLISH = frozenset(
    """
    the and to with that this it you for from are be have has not when what why how which where
    who does did can should would could we my our there they if or but at by
    """.split()  # noqa: SIM905
)


def is_english(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    is_ascii = sum(map(str.isascii, letters)) >= _ASCII_SHARE * len(letters)
    return is_ascii and not _ENGLISH.isdisjoint(re.findall(r"\w+", text.lower()))


def reranked(hits: list[Hit], entries: list[Scored], snapshot: Snapshot, judge: Judge) -> list[Hit]:
    """Reorder the best hits by the second model's judgement.

    A note takes over the score of its new place. ``entries`` are what ``hits`` were made of.
    """
    passages = {}
    for place, entry in enumerate(entries[:NOTES]):
        texts = _passages(entry, snapshot)
        if is_english(" ".join(texts)) and not _is_placed_by_age(entry):
            passages[place] = texts
    if len(passages) < 2:
        return hits

    logits = dict(zip(passages, judge(list(passages.values())), strict=False))
    order = sorted(logits, key=lambda place: -hits[place].score - _LOGIT_WEIGHT * logits[place])
    result = list(hits)
    for new_place, old_place in zip(logits, order, strict=True):
        hit, score = hits[old_place], hits[new_place].score
        result[new_place] = replace(hit, score=score, why=hit.why | {"rerank": score - hit.score})
    return result


def _passages(entry: Scored, snapshot: Snapshot) -> list[str]:
    chunks = snapshot.chunks(entry.note.id)
    return [chunks[at].text for at in (entry.chunk, entry.second_chunk) if at is not None]


def _is_placed_by_age(entry: Scored) -> bool:
    """Say whether a note keeps its place whatever the reranker says.

    An outdated note may well read as the better answer, and must stay behind all the same.
    """
    return "supersedes" in entry.why or "quiet" in entry.why
