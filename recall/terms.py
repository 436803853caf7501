"""Turn text into the terms that lexical search matches."""

import re
import sys
import unicodedata
from functools import partial

from recall.dates import date_terms

# Both are Snowball's own. The faster one, in C, has no wheel for Python 3.15.
if sys.version_info < (3, 15):
    from Stemmer import Stemmer  # type: ignore[import-not-found]

    _new_stemmer = partial(Stemmer, "english", 0)
else:
    from snowballstemmer.english_stemmer import EnglishStemmer as _new_stemmer

_HAN, _KANA, _HANGUL = "\u3005\u3400-\u9fff", "\u30a1-\u30fa\u30fc", "\uac00-\ud7a3"
_HIRAGANA = "\u3041-\u3096"
_CJK = _HAN + _KANA + _HANGUL + _HIRAGANA
_WORD = rf"[^\W_{_CJK}]"
_LONGEST_WORD = 48

_GRAMMAR = """
    a about after again all also am an and any are aren as at be been before being both but by
    can could d did didn do does doesn doing don each for from had has hasn have haven having he
    her here hers him his how i if in into is isn it its just ll m me might more most much must
    my no nor not now of on once only or other our ours re s shall she should shouldn so some
    such t than that the their theirs them then there these they this those to too us ve very
    was wasn we were what when where whether which while who whom whose why will with won would
    wouldn you your yours
"""
_STOP_WORDS = frozenset(_GRAMMAR.split())


def terms_of(text: str) -> list[str]:
    """Return stems, the parts and wholes of identifiers, pairs of CJK characters, and dates."""
    text = unicodedata.normalize("NFKC", text)
    words: list[str] = []
    for word in re.findall(rf"{_WORD}+(?:_+{_WORD}+)*", text):
        lowered = word.lower()
        if "_" in word or (word[1:] != lowered[1:] and not word.isupper()):
            parts = re.split(r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", word)
            if len(parts) > 1:
                words += (part.lower() for part in parts)
                lowered = lowered.replace("_", "")
        words.append(lowered)
    kept = [word for word in words if word not in _STOP_WORDS and len(word) <= _LONGEST_WORD]
    # A stemmer holds state, so threads can't share one.
    stems: list[str] = _new_stemmer().stemWords(kept)
    return stems + _pairs(text) + date_terms(text.lower())


def _pairs(text: str) -> list[str]:
    """Return the overlapping pairs of CJK characters.

    Overlapping pairs find a word whatever particle is attached, with no dictionary.
    """
    pairs: list[str] = []
    # Hiragana mostly spells grammar, so it counts only as the ending of a word in kanji.
    for run in re.findall(rf"[{_HAN}]+[{_HIRAGANA}]?|[{_KANA}]+|[{_HANGUL}]+", text):
        pairs += (run[at : at + 2] for at in range(max(1, len(run) - 1)))
    return pairs
