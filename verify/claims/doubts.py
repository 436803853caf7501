"""Tell a report from a plan, a condition, a denial, hearsay or a partial pass."""

import re

from verify.claims.assertions import Assertion
from verify.claims.sentences import Sentence, without_brackets

_NEW_CLAUSE = r";| since (?=the )"
_BREAK = r" [—–·|] | -- "
_ONE_TRIAL = r"\b(?:smoke|stress|load|soak|sanity)[ -]test$"
_LONGEST_LABEL = 30


def is_doubtful(assertion: Assertion, sentence: Sentence) -> bool:
    text, phrases = sentence.text, sentence.phrases
    lead = _lead(text[: assertion.start])
    before = lead + text[assertion.start : assertion.result]
    after = text[assertion.end :]
    if phrases.unreal_before.search(before) or phrases.unreal_after.search(after):
        return True
    if re.search(r"\bafter (?:the |all )?$", lead) or phrases.retraction.search(after):
        return True
    if _is_a_trial_by_hand(assertion, lead, sentence):
        return True
    if assertion.check is None and phrases.not_tests.search(lead):
        return True
    return _is_outdated(after) or _has_failure(assertion, sentence)


def _is_a_trial_by_hand(assertion: Assertion, lead: str, sentence: Sentence) -> bool:
    check = assertion.check
    if check and check.command:
        return False
    if check and re.search(_ONE_TRIAL, sentence.text[: check.end]):
        return not any(other.command for other in sentence.checks)
    return sentence.phrases.not_a_check.search(lead) is not None


def _lead(before: str) -> str:
    """The earlier words that govern what follows. A remark or a clause of its own doesn't."""
    lead = re.split(_NEW_CLAUSE, before)[-1].lstrip()
    remarks = re.findall(r"\([^()]{0,12}\)", lead)
    lead = " ".join([*remarks, without_brackets(lead)])
    *earlier, last = re.split(_BREAK, lead)
    labels = [re.split("(?<=:)", part)[0] for part in earlier]
    kept = [label for label in labels if len(label) <= _LONGEST_LABEL]
    return " ".join([*kept, last]) if kept else last.lstrip()


def _is_outdated(after: str) -> bool:
    """Whether this is the first half of "80 passed → 95 passed"."""
    return re.match(r" ?(?:→|->) ?\D{0,6}\d[\d,]*+ (?:tests )?pass", after) is not None


def _has_failure(assertion: Assertion, sentence: Sentence) -> bool:
    text, phrases = sentence.text, sentence.phrases
    for failure in phrases.failure.finditer(text):
        if assertion.result <= failure.start() < assertion.end:
            continue
        is_earlier = failure.end() <= assertion.result
        if is_earlier and phrases.mended.search(text, 0, assertion.end):
            continue
        if not _is_of_another_check(failure, assertion, sentence):
            return True
    return False


def _is_of_another_check(failure: re.Match[str], assertion: Assertion, sentence: Sentence) -> bool:
    failed = sentence.check_before(failure.end())
    if failed is None or failed == assertion.check or assertion.kind is None:
        return False
    own_command = assertion.check and assertion.check.command
    if failed.command and own_command:
        return failed.command != own_command
    return assertion.kind not in failed.kinds
