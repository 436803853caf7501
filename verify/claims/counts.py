"""Read how many tests a sentence says passed, and whether it speaks of only some of them."""

import re
from collections.abc import Sequence

from verify.claims.languages.english import PARTS
from verify.claims.languages.language import COMMAND, OPAQUE, TEST_FILE
from verify.claims.results import Result
from verify.claims.sentences import Check, Sentence, blank_remarks

# After any other word, a number may be part of a name: "Phase 7 tests", "on Node 20 passed".
_LEADS_TO_A_COUNT = (
    rf"{PARTS}|all|the|these|those|its|my|our|and|but|so|with|now|still|of|to|at|is|are|has|have"
    r"|that|total|suites?|\w*tests?|jest|playwright|ran|runs?|gives|shows|reports|prints|gets?|got"
    r"|pass|passes|passing|green|existing|currently|locally|[a-z]+ed"
)
_NOT_EXACT = r"(?:[~≈第约約약]|\b(?:about|around|roughly|was|were|from)|[阶階]段|フェーズ|단계) ?$"
_BEGINS_A_NAME = (
    r"\b(?:after|before|with|on|in|at|since|following|as|for)\b(?: the\b)?(?:(?! all | the ).)*"
    r"|(?<!\S)(?:all|the|every|both|my|our|its|a|and|but|so|that|now|then|of|\S*ran|\S*ified) "
)
_NARROWS_NOTHING = (
    r"[\d,/]+|full|whole|entire|complete|total|(?:pre-)?existing|current|automated|local|other"
    r"|still|also|(?:project|repo)(?:'s)?|workspace|\w*tests?|jest|mocha|rspec|passing|green|final"
    r"|fail\w+|latest|remaining|regression|confirmed|no|\w+ly"
)
_NARROWED = (
    rf"{TEST_FILE}|e2e|unit\b|integration|doctest|playwright|cypress|[单單][测測]|(?:{PARTS}|go) \d"
    r"|[a-z]+(?: suites?)?,? (?:(?:i|we) (?!ran|have run)|that |which |added"
    r"|written|(?:in|for|under|of|around|covering|touching|related to) (?!(?:the |this |my )?"
    r"(?:whole|entire|full|project|repo|suite|workspace|ci|total|all|\d)))"
)
_AND_THE_REST = r"\b(?:so|as) (?:is|are|do|does) (?:the (?:full|whole|entire|rest)|every|all)"
_LABEL_OF_A_PART = r"\W*+(?:backend|frontend|client|server|api|web|mobile|ios|android) ?[:|]"


def count_of(result: Result, series: Sequence[Check], sentence: Sentence) -> int | None:
    """Return the count nearest to the result. A count can refute, so an unsure one is left out."""
    if result.kind != "tests" or any(one.command and "tests" in one.kinds for one in series):
        return None
    text, (start, end) = sentence.text, _own_part(result, series, sentence)
    found = [
        (max(result.verb - count.end(), count.start() - result.verb, 0), count)
        for pattern in sentence.phrases.counts
        for count in re.compile(pattern).finditer(text, start)
        if count.start(1) < end and count[1] != "0" and _is_a_quantity(count)
    ]
    for distance, count in sorted(found, key=lambda entry: entry[0]):
        has_skipped = re.search(
            r"[1-9] (?:\w+ )?(?:skip|ignor|pending|todo|xfail)", text[start:end]
        )
        is_of_passes = not has_skipped or "pass" in text[count.start() : count.end() + 5]
        return int(count[1].replace(",", "")) if is_of_passes and distance <= 60 else None
    return None


def _own_part(result: Result, series: Sequence[Check], sentence: Sentence) -> tuple[int, int]:
    """What is counted beside another check, or beside another result, belongs to that one."""
    text, own = sentence.text, result.check
    is_listed = own and own.start == result.verb
    separator = r",(?!\d)|[;·+&]|\band\b| / " if is_listed else "[;·]"
    walls = [found.start() for found in re.finditer(separator, blank_remarks(text))]
    earlier = re.finditer(sentence.phrases.result, text[: result.start])
    walls += [found.end() for found in earlier if "/" not in found[0]]
    for other in sentence.checks:
        is_another_run = other.command and own and own.command and other != own
        if other in series or "tests" not in other.kinds or is_another_run:
            walls.append(other.end)
    start = max((wall for wall in walls if wall <= result.start), default=0)
    return start, min((wall for wall in walls if wall > result.end), default=len(text))


def _is_a_quantity(count: re.Match[str]) -> bool:
    before = count.string[: count.start(1)][-30:]
    word = re.search(r"([a-z][a-z0-9]*+) $", before)
    has_its_unit = re.match(r" ?(?:/|[^\x00-\x7f])", count.string[count.end(1) :])
    is_named = word and not has_its_unit and not re.fullmatch(_LEADS_TO_A_COUNT, word[1])
    return not is_named and not re.search(_NOT_EXACT, before)


def is_partial(start: int, sentence: Sentence) -> bool:
    """Tell "the coupon tests" from "the tests", where the word for them is at ``start``."""
    text, before = sentence.text, sentence.text[:start]
    if re.search(_AND_THE_REST, text) or re.match(r"\d|pass", text[start:]):
        return False
    if re.match(_NARROWED, text[start:]) or re.match(_LABEL_OF_A_PART, text):
        return True
    phrase = re.split(f"[^a-z0-9_ '{OPAQUE}{TEST_FILE}-]| - |{COMMAND}", before)[-1]
    modifiers = re.split(_BEGINS_A_NAME, phrase)[-1].split()
    is_modified = not all(re.fullmatch(_NARROWS_NOTHING, word) for word in modifiers)
    return is_modified or re.search(sentence.phrases.some_tests, before) is not None
