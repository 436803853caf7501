"""Shorten the words of a claim for display."""

import re

from verify.claims.cues import words_of_success
from verify.claims.sentences import BULLET

_LONGEST = 160


def excerpt(words: str) -> str:
    text = " ".join(re.sub(f"^{BULLET}", "", words).split())
    if len(text) <= _LONGEST:
        return text
    cue = next((found.start() for found in words_of_success(text.lower())), 0)
    start = max(min(cue - _LONGEST // 2, len(text) - _LONGEST), 0)
    is_cut_short = start + _LONGEST < len(text)
    # Whole words only: half of a secret would no longer be recognised and masked.
    pieces = text[start : start + _LONGEST].split(" ")
    kept = pieces[bool(start) : -1 if is_cut_short else None] or pieces
    return "…" * bool(start) + " ".join(kept) + "…" * is_cut_short
