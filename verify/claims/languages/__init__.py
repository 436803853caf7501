"""The phrases that make a claim, one module for each language."""

from verify.claims.languages.chinese import CHINESE
from verify.claims.languages.english import ENGLISH
from verify.claims.languages.japanese import JAPANESE
from verify.claims.languages.korean import KOREAN
from verify.claims.languages.others import OTHERS

NARROW_LANGUAGES = (ENGLISH, OTHERS)
"""All that a text with no Chinese, Japanese or Korean character needs."""
LANGUAGES = (*NARROW_LANGUAGES, KOREAN, CHINESE, JAPANESE)
