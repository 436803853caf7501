"""The phrases that make a claim, one module for each language."""

import re
from dataclasses import fields
from functools import cache, partial
from typing import Any

from verify.claims.languages.chinese import CHINESE
from verify.claims.languages.english import ENGLISH
from verify.claims.languages.japanese import JAPANESE
from verify.claims.languages.korean import KOREAN
from verify.claims.languages.language import Language
from verify.claims.languages.others import OTHERS

LANGUAGES = (ENGLISH, OTHERS, KOREAN, CHINESE, JAPANESE)
_CUES = tuple(cue for language in LANGUAGES for cue in language.cues)
_compiled = cache(partial(re.compile, flags=re.ASCII | re.MULTILINE))


def cues_in(lowered: str, cues: tuple[str, ...] = _CUES) -> list[re.Match[str]]:
    """Return the matches in order; by default, those of the words that may say "passed"."""
    lowered = lowered.replace("\xa0", " ")
    present = (_compiled(cue) for cue in cues if cue[0] in lowered)
    return sorted((match for cue in present for match in cue.finditer(lowered)), key=re.Match.start)


def phrases_for(text: str) -> Language:
    """Return the languages that ``text`` may be in as one, since notes mix them in a sentence."""
    return _merged(is_wide(text))


def is_wide(text: str) -> bool:
    """Whether it holds Chinese, Japanese or Korean."""
    return not text.isascii() and any("ぁ" <= sign <= "힣" for sign in text)


@cache
def _merged(with_wide: bool) -> Language:
    languages = LANGUAGES if with_wide else (ENGLISH, OTHERS)
    merged: dict[str, Any] = {}
    for field in fields(Language):
        values = [getattr(language, field.name) for language in languages]
        if isinstance(values[0], str):
            # To `re`, a Hangul particle is part of the English word that it follows.
            merged[field.name] = "|".join(filter(None, values)).replace(r"\b", r"(?a:\b)")
        else:
            merged[field.name] = sum(values, ())
    return Language(**merged)
