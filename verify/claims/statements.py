"""Work out which checks one sentence says passed, each with its count and command."""

import re
from dataclasses import dataclass, replace

from scanner.proofs import Kind
from verify.claims.assertions import Assertion, assertions_in
from verify.claims.counts import count_between, is_short_of_all
from verify.claims.doubts import is_doubtful
from verify.claims.sentences import Check, Sentence
from verify.claims.series import others_in_series
from verify.claims.subsets import is_partial
from verify.claims.vouching import vouched_for


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind | None
    """None for "all green", which is a claim only beside a command."""
    count: int | None
    command: str | None
    position: int = 0
    is_partial: bool = False


def statements_in(sentence: Sentence) -> list[Statement]:
    found: list[Statement] = []
    for assertion in _reports(sentence):
        series = others_in_series(assertion, sentence)
        for check in series:
            _add(_of_listed(check, sentence), found, sentence)
        if assertion.stands_alone and (assertion.kind or not found):
            _add(_of_assertion(assertion, series, sentence), found, sentence)
    return [_with_command(statement, found, sentence) for statement in found]


def _reports(sentence: Sentence) -> list[Assertion]:
    """One assertion for each result that is really reported."""
    reports = []
    judged: set[int] = set()
    doubted: set[Check | None] = set()
    for assertion in assertions_in(sentence) or vouched_for(sentence):
        if assertion.result in judged or (assertion.check and assertion.check in doubted):
            continue
        judged.add(assertion.result)
        is_short = assertion.kind == "tests" and is_short_of_all(assertion, sentence)
        if is_short or is_doubtful(assertion, sentence):
            doubted.add(assertion.check)
        else:
            reports.append(assertion)
    return reports


def _of_listed(check: Check, sentence: Sentence) -> Statement:
    if check.kinds[0] != "tests":
        return Statement(check.kinds[0], None, check.command, check.start)
    start, end = _item_around(check.start, check.end, sentence, r"[,;·+&]|\band\b| / ")
    count = count_between(start, end, check.start, sentence)
    return Statement("tests", count, check.command, check.start, is_partial(start, end, sentence))


def _of_assertion(assertion: Assertion, series: list[Check], sentence: Sentence) -> Statement:
    check = assertion.check
    position = check.start if check else assertion.start
    statement = Statement(assertion.kind, None, check.command if check else None, position)
    if assertion.kind != "tests":
        return statement
    start, end = _item_around(assertion.start, assertion.end, sentence, r"[;·]")
    partial = assertion.is_of_a_part or is_partial(assertion.start, assertion.end, sentence)
    # What is counted beside another check, or beside another result, belongs to that one.
    for other in sentence.checks:
        is_other = other in series or "tests" not in other.kinds
        is_other = is_other or bool(other.command and statement.command and other != check)
        if is_other and other.end <= position:
            start = max(start, other.end)
        elif is_other and other.start >= assertion.end:
            end = min(end, other.start)
    for result in sentence.phrases.result.finditer(sentence.text, start, assertion.start):
        start = result.end()
    count = count_between(start, end, assertion.result, sentence)
    if any(other.command and "tests" in other.kinds for other in series):
        count = None
    return replace(statement, count=count, is_partial=partial)


def _item_around(start: int, end: int, sentence: Sentence, separator: str) -> tuple[int, int]:
    first, stop = 0, len(sentence.text)
    for found in re.finditer(rf"(?!(?<=\d),\d)(?:{separator})", sentence.text):
        if found.end() <= start:
            first = found.end()
        elif found.start() >= end and sentence.bracket_around(found.start()) is None:
            stop = found.start()
            break
    return first, stop


def _add(new: Statement, found: list[Statement], sentence: Sentence) -> None:
    """Add ``new``, or fold it into the last statement of its kind if it only says that again."""
    for index in reversed(range(len(found))):
        old = found[index]
        if old.kind is None:
            found[index] = new
            return
        if old.kind != new.kind:
            continue
        if old.command and new.command and old.command != new.command:
            break
        bracket = sentence.bracket_around(new.position)
        is_remark = old.position == new.position or (bracket is not None and bracket > old.position)
        if old.count and new.count and old.count != new.count and not is_remark:
            break
        is_apart = ";" in sentence.text[old.position : new.position]
        is_wider = old.is_partial and not new.is_partial
        has_own_subject = sentence.text[new.position].isalpha() and not is_remark
        if has_own_subject and (is_apart or is_wider):
            break
        found[index] = replace(
            old, count=old.count or new.count, command=old.command or new.command
        )
        return
    found.append(new)


def _with_command(statement: Statement, found: list[Statement], sentence: Sentence) -> Statement:
    """Give it the nearest command of its kind, unless another statement has a better right."""
    if statement.command:
        return statement
    taken = {other.command for other in found}
    rivals = [other for other in found if other.kind == statement.kind and not other.command]
    own = []
    for check in sentence.checks:
        is_suited = statement.kind is None or statement.kind in check.kinds
        if not check.command or not is_suited:
            continue
        if check.command in taken and len(check.kinds) == 1:
            continue
        if min(rivals, key=lambda rival: abs(rival.position - check.start)) is statement:
            own.append(check)
    if not own:
        return statement
    nearest = min(own, key=lambda check: abs(check.start - statement.position))
    is_one_run = len({check.command for check in own}) == 1
    return replace(
        statement,
        kind=statement.kind or nearest.kinds[0],
        command=nearest.command,
        count=statement.count if is_one_run else None,
    )
