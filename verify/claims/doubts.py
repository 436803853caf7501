"""Tell a report from a plan, a condition, a denial, hearsay or a partial pass."""

import re

from verify.claims.results import Result
from verify.claims.sentences import Sentence, without_remarks

_NEW_PART = r";| since (?=the )|(?<=.{30}) (?:[—–·]|--) "
"""A dash ends what went before, unless that was only a label."""
_NEW_CLAUSE = r"(?:[,(|—–·]| - |\b(?:and|(?<!all )but|so|because) |(?<=.{30}):) ?"
_OUT_OF = r"(?:/|(?:out )?of(?: the)?|[개건件个個]\w{0,4} ?[中중])"
_SHARE = rf"(?<![\d/-])(\d[\d,]*+) ?{_OUT_OF} ?(\d++(?:,\d{{3}})*+)(?!/)"
_UNDER_100_PERCENT = r":?(?: \w+)? ?\((?:\d+% ?→ ?)?\d\d?(?:\.\d++)?%(?:\)| pass| succ)"
_ONE_TRIAL = r"\b(?:smoke|stress|load|soak|sanity)[ -]test$"


def is_hedged(start: int, verb: int, sentence: Sentence) -> bool:
    """Whether something governs the words from ``start`` to their verb, so they report nothing."""
    text, phrases = sentence.text, sentence.phrases
    lead = re.split(_NEW_PART, without_remarks(text[:start]))[-1].lstrip()
    own = without_remarks(text[start:verb])
    clause = re.split(_NEW_CLAUSE, lead)[-1].lstrip()
    return bool(re.search(phrases.frame, lead + own) or re.search(phrases.hedge, clause + own))


def is_doubtful(result: Result, start: int, sentence: Sentence) -> bool:
    """``start`` is where the first check that shares the result begins."""
    phrases, after = sentence.phrases, sentence.text[result.end :]
    if re.search(phrases.hedge_after, after) or re.search(phrases.retraction, after):
        return True
    is_no_pass = any(test(result, sentence) for test in (_is_by_hand, _is_short, _has_failure))
    return is_no_pass or is_hedged(start, result.verb, sentence)


def _is_by_hand(result: Result, sentence: Sentence) -> bool:
    if any(check.command for check in sentence.checks):
        return False
    if result.check and re.search(_ONE_TRIAL, sentence.text[: result.check.end]):
        return True
    return re.search(sentence.phrases.by_hand, sentence.text[: result.start]) is not None


def _is_short(result: Result, sentence: Sentence) -> bool:
    """Whether the figures say that only some passed, or none."""
    text = sentence.text
    for share in re.finditer(_SHARE, text):
        is_apart = re.search("[,;]|.{13}", text[share.end() : result.start])
        is_beside = not is_apart and share.start() <= result.end + 3
        if is_beside and share[1] != share[2] and "skip" not in text:
            return True
    none = re.search(r"(?:(?<![\d.,])0|\b[xn]/\d++) (?:tests? )?$", text[: result.verb])
    return bool(none or re.match(_UNDER_100_PERCENT, text[result.end :]))


def _has_failure(result: Result, sentence: Sentence) -> bool:
    text, phrases = sentence.text, sentence.phrases
    for failure in re.finditer(phrases.failure, text):
        is_mended = failure.end() <= result.verb and re.search(phrases.mended, text[: result.end])
        if is_mended or result.verb <= failure.start() < result.end:
            continue
        failed = next(iter(sentence.checks_before(failure.end())), None)
        if failed is None or failed == result.check or result.kind is None:
            return True
        are_two_commands = failed.command and result.check and result.check.command
        if not are_two_commands and result.kind in failed.kinds:
            return True
    return False
