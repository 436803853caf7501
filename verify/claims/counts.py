"""Read how many tests a sentence says passed. A count can refute, so an unsure one is left out."""

import re

from verify.claims.assertions import Assertion
from verify.claims.languages.english import PARTS
from verify.claims.sentences import Sentence

# After any other word, a number may be part of a name: "Phase 7 tests", "on Node 20 passed".
_LEADS_TO_A_COUNT = (
    rf"{PARTS}|all|the|these|those|its|my|our|and|but|so|with|now|still|of|to|at|is|are|has|have|"
    r"that|total|suites?|tests?|pytest|vitest|jest|playwright|ran|runs?|gives"
    r"|shows|reports|prints|gets?|got|pass|"
    r"passes|passing|green|existing|currently|locally|[a-z]+ed"
)
_NAMES_OR_ROUNDS = (
    r"(?:[~≈第]|\b(?:about|around|roughly|approx\.?)|[约約]|약|[阶階]段|フェーズ|단계) ?$"
)
_EARLIER_FIGURE = r"\((?:was|were|previously|before|(?:up )?from|baseline):? $"
_SHARE = r"(?<![\d/-])(\d[\d,]*+) ?(?:/|(?:out )?of(?: the)?) ?(\d++(?:,\d{3})*+)(?!/)"
_WIDE_SHARE = r"(\d++) ?[개건件个個]\w{0,4} ?[中중] ?(\d++) ?[개건件个個]"
_UNDER_100_PERCENT = r" ?\(\d\d?(?:\.\d++)?%(?:\)| pass| succ)"
_FURTHEST = 60


def is_short_of_all(assertion: Assertion, sentence: Sentence) -> bool:
    """Whether the figures say that only some passed, or none."""
    text = sentence.text
    for share in re.finditer(_SHARE, text):
        is_near = assertion.start - 12 <= share.end() and share.start() <= assertion.end + 3
        if is_near and share[1] != share[2] and "skip" not in text:
            return True
    if any(share[1] != share[2] for share in re.finditer(_WIDE_SHARE, text)):
        return True
    if re.match(_UNDER_100_PERCENT, text[assertion.end :]):
        return True
    return (
        re.search(r"(?:(?<![\d.,])0|\b[xn]/\d++) (?:tests? )?$", text[: assertion.result])
        is not None
    )


def count_between(start: int, end: int, result: int, sentence: Sentence) -> int | None:
    """The count in that part of the sentence which is nearest to the position ``result``."""
    text = sentence.text
    found = [
        (max(result - count.end(), count.start() - result, 0), rank, count)
        for rank, pattern in enumerate(sentence.phrases.counts)
        for count in pattern.finditer(text, start)
        if count.start(1) < end and count[1] != "0" and _is_a_quantity(count)
    ]
    if not found:
        return None
    distance, _, count = min(found, key=lambda entry: entry[:2])
    may_include_skipped = "pass" not in text[count.start() : count.end() + 5] and re.search(
        r"[1-9]\d*+ (?:\w+ )?(?:skip|ignor|pending|todo|xfail)", text[start:end]
    )
    if distance > _FURTHEST or may_include_skipped:
        return None
    return int(count[1].replace(",", ""))


def _is_a_quantity(count: re.Match[str]) -> bool:
    before = count.string[: count.start(1)]
    if re.search(_NAMES_OR_ROUNDS, before[-12:]) or re.search(_EARLIER_FIGURE, before[-16:]):
        return False
    word = re.search(r"([a-z][a-z0-9]*+) $", before[-30:])
    has_its_unit = re.match(r" ?(?:/|[^\x00-\x7f])", count.string[count.end(1) :])
    return not word or bool(has_its_unit) or re.fullmatch(_LEADS_TO_A_COUNT, word[1]) is not None
