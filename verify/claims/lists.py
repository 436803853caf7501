"""Claims made by one result for a whole list or block of checks, such as "Passed:" over it."""

import re
from collections.abc import Iterator

from scanner.proofs import Kind
from verify.claims.assertions import TICKS, Assertion, assertions_in
from verify.claims.cues import words_of_success
from verify.claims.doubts import is_doubtful
from verify.claims.pages import Page
from verify.claims.sentences import BULLET, Sentence, read, split, without_brackets
from verify.claims.statements import Statement, statements_in

_OPENS_A_LIST = (
    r"(?: (?:locally|again|\w+ly|(?:in|on|at|from|after|with|for|as of) [^:]{1,50}))?\W*+$"
)
_ONLY_A_RESULT = (
    r"\W*+(?:(?:result|status|outcome|结果|結果|결과)s? ?:\W*+)?"
    r"(?:(?:all|both|everything)(?: \d+| of them| of these| of the above)?(?: checks| commands)? )?"
    r"(?:are |is |全部|均|すべて|모두 )?"
)
# "Second pass:" and "To clean:" report nothing.
_NOT_A_RESULT = r"(?<!all )(?<!both )(?<!these )(?<!s )(?<!following )\b(?:pass|clean)"
_LONGEST_VERDICT = 80
_PASSED = "ok: "


def listed_checks(page: Page, index: int) -> Iterator[tuple[int, Statement]]:
    """The checks for which line ``index`` gives the result, each with its own line."""
    sources = [source for _, source in split(page.lines[index])] or [""]
    is_label = page.is_label(index)
    source = sources[-1] if is_label else sources[0]
    if (not is_label and len(source) > _LONGEST_VERDICT) or not words_of_success(source.lower()):
        return
    if is_label:
        verdict = _verdict_over_list(read(source))
        lines = page.block_below(index) if verdict else []
    else:
        verdict = _verdict_under_list(read(source))
        lines = page.block_above(index) if verdict else []
    if verdict and lines and not page.is_planned(index) and not page.is_planned(lines[0]):
        for line in lines:
            yield from ((line, found) for found in _checks_on(page, line, verdict.kind))


def _verdict_over_list(sentence: Sentence) -> Assertion | None:
    text = sentence.text
    for assertion in assertions_in(sentence):
        is_last = bool(re.match(_OPENS_A_LIST, without_brackets(text[assertion.end :])))
        is_noun = assertion.result and re.compile(_NOT_A_RESULT + r"\b").match(
            text, assertion.result
        )
        is_last = is_last or _is_a_closing_remark_on_all(assertion, sentence)
        if is_last and text[assertion.result] not in TICKS and not is_noun:
            is_mixed = sentence.phrases.not_run.search(text)
            return None if is_mixed or is_doubtful(assertion, sentence) else assertion
    return None


def _is_a_closing_remark_on_all(assertion: Assertion, sentence: Sentence) -> bool:
    """As in "Checks (all green this morning)"."""
    bracket = sentence.bracket_around(assertion.result)
    if bracket is None or not re.fullmatch(r"[^(),;]*+\)\W*+", sentence.text[assertion.end :]):
        return False
    return sentence.phrases.all_of_them.match(sentence.text, bracket + 1) is not None


def _verdict_under_list(sentence: Sentence) -> Assertion | None:
    text = sentence.text
    result = sentence.phrases.result.search(text)
    if not result or not re.fullmatch(_ONLY_A_RESULT, text[: result.start()]):
        return None
    verdict = Assertion(0, result.start(), result.end(), None, None)
    is_alone = re.match(r"(?: passed| successfully)? ?(?:$|[.。,;(])", text[result.end() :])
    is_mixed = sentence.checks or sentence.phrases.not_run.search(text)
    return verdict if is_alone and not is_mixed and not is_doubtful(verdict, sentence) else None


def _checks_on(page: Page, line: int, kind: Kind | None) -> list[Statement]:
    if fence := page.fence_at(line):
        command = page.commands_in(fence).get(line)
        remark = page.lines[line].partition(" #")[2]
        item = f"`{command}` ({remark})" if command else ""
    else:
        item = re.sub(f"^{BULLET}", "", page.lines[line])
    if item.startswith("[ ]") or statements_in(read(item)):
        return []
    found = statements_in(read(_PASSED + item))
    return [statement for statement in found if statement.kind and kind in (None, statement.kind)]
