"""Tell "the coupon tests pass" from "the tests pass"."""

import re

from verify.claims.languages.language import COMMAND, OPAQUE, TEST_FILE
from verify.claims.sentences import Check, Sentence

_BEGINS_A_NAME = (
    r"all|the|every|both|my|our|its|their|a|and|but|so|that|now|then|also|still|of|no|ran|re-?ran"
    r"|confirmed|verified|checked|yes|done"
)
_NARROWS_NOTHING = (
    r"[\d,/]+|full|whole|entire|complete|total|existing|pre-existing|current|automated|local|other"
    r"|project(?:'s)?|repo(?:'s)?|workspace|tests?|pytest|jest|vitest|mocha|rspec|passing|green"
    r"|failing|failed|final|latest|remaining|regression|battery|\w+ly"
)
_BEGINS_AN_ASIDE = r"after|before|with|on|in|at|since|following|as|for"
_NARROWED_AFTER = (
    r",? (?:(?:in|for|under|of|around|covering|touching|related to) "
    r"(?!(?:the |this |my )?(?:whole|entire|full|project|repo|suite|workspace|ci|total|all|\d))"
    r"|(?:(?:that|which) )?(?:i|we) (?!ran|have run)|(?:that|which) |added|written|affected)"
)
_AND_THE_REST = r"\b(?:so|as) (?:is|are|do|does) (?:the (?:full|whole|entire|rest)|every|all)"
_LABEL_OF_A_PART = r"\W*+(?:backend|frontend|client|server|api|web|mobile|ios|android) ?[:|]"
_PARTIAL_BY_NAME = rf"{TEST_FILE}|e2e|unit$|integration|doctest|playwright|cypress|[单單][测測]"


def is_partial(start: int, end: int, sentence: Sentence) -> bool:
    """Whether the words in that part of the sentence speak of only some of the tests."""
    words = [
        check
        for check in sentence.checks
        if start <= check.start < end and check.kinds == ("tests",) and not check.command
    ]
    if re.search(_AND_THE_REST, sentence.text):
        return False
    return bool(words) and _is_narrowed(words[0], sentence)


def _is_narrowed(word: Check, sentence: Sentence) -> bool:
    text = sentence.text
    before, after = text[: word.start], text[word.end :]
    if re.match(_PARTIAL_BY_NAME, text[word.start : word.end]) or re.match(_NARROWED_AFTER, after):
        return True
    if sentence.phrases.some_tests.search(before):
        return True
    if re.match(_LABEL_OF_A_PART, text):
        return True
    phrase = re.split(f"[^a-z0-9_ '{OPAQUE}{TEST_FILE}-]| - |{COMMAND}", before)[-1]
    has_modifier = False
    for modifier in reversed(phrase.split()):
        if re.fullmatch(_BEGINS_A_NAME, modifier):
            # In "after the fix tests pass", the article is the fix's.
            return has_modifier and not re.search(
                rf"\b(?:{_BEGINS_AN_ASIDE}) {modifier} (?!.*\b{modifier} )", phrase
            )
        if re.fullmatch(_BEGINS_AN_ASIDE, modifier):
            return False
        if not re.fullmatch(_NARROWS_NOTHING, modifier):
            has_modifier = True
    return has_modifier
