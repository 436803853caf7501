"""Work out which checks one sentence says passed, each with its count and command."""

import re
from dataclasses import dataclass, replace

from scanner.proofs import Kind
from verify.claims.counts import count_of, is_partial
from verify.claims.doubts import is_doubtful, is_hedged
from verify.claims.results import Result, results_in
from verify.claims.sentences import Sentence
from verify.claims.series import listed_after, listed_before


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
    doubted: Result | None = None
    for result in results_in(sentence):
        before = listed_before(result, sentence)
        start = before[0].start if before else result.start
        if is_doubtful(result, start, sentence) or (
            doubted and _goes_on(doubted, result, sentence)
        ):
            doubted = result
            continue
        series = [*before, *listed_after(result, sentence)]
        for check in series:
            listed = Result(check.start, check.start, check.end, check, check.kinds[0])
            _add(_statement(listed, count_of(listed, (), sentence), sentence), found, sentence)
        if result.kind or not (result.is_loose or found):
            _add(_statement(result, count_of(result, series, sentence), sentence), found, sentence)
    found.sort(key=lambda statement: statement.position)
    return [_with_command(statement, found, sentence) for statement in found]


def _goes_on(doubted: Result, result: Result, sentence: Sentence) -> bool:
    """Whether a doubt carries over, as in "when lint is clean and tests pass"."""
    gap = sentence.text[doubted.end : result.start]
    if doubted.check == result.check if result.check else not (result.kind or ";" in gap):
        return True
    is_joined = re.fullmatch(r",? (?:and )?(?:the |all )*(?:\d+ )?", gap)
    return bool(is_joined) and is_hedged(doubted.start, doubted.verb, sentence)


def _statement(result: Result, count: int | None, sentence: Sentence) -> Statement:
    check = result.check
    position, command = (check.start, check.command) if check else (result.start, None)
    is_of_some = result.kind == "tests" and not command and is_partial(position, sentence)
    return Statement(result.kind, count, command, position, is_of_some)


def _add(new: Statement, found: list[Statement], sentence: Sentence) -> None:
    """Add ``new``, or fold it into the last statement of its kind if it only says that again."""
    old = next((one for one in reversed(found) if one.kind in (None, new.kind)), None)
    if old is None or not _says_it_again(old, new, sentence):
        found.append(new)
    else:
        count, command = old.count or new.count, old.command or new.command
        found[found.index(old)] = replace(old, kind=new.kind, count=count, command=command)


def _says_it_again(old: Statement, new: Statement, sentence: Sentence) -> bool:
    if old.command and new.command:
        return old.command == new.command
    if old.position == new.position or (sentence.bracket_around(new.position) or 0) > old.position:
        return True
    if old.count and new.count and old.count != new.count:
        return False
    is_apart = ";" in sentence.text[old.position : new.position]
    is_of_others = old.is_partial != new.is_partial and not old.command
    return sentence.text[new.position].isdigit() or not (is_apart or is_of_others)


def _with_command(statement: Statement, found: list[Statement], sentence: Sentence) -> Statement:
    """Give it the nearest command of its kind, unless another statement has a better right."""
    taken = {other.command for other in found}
    rivals = [other for other in found if other.kind == statement.kind and not other.command]
    own = []
    for check in () if statement.command else sentence.checks:
        is_free = check.command and check.command not in taken
        nearest = min(rivals, key=lambda rival: abs(rival.position - check.start))
        if is_free and statement.kind in (None, *check.kinds) and nearest is statement:
            own.append(check)
    if not own:
        return statement
    check = min(own, key=lambda check: abs(check.start - statement.position))
    count = statement.count if len({check.command for check in own}) == 1 else None
    kind = statement.kind or check.kinds[0]
    return replace(statement, kind=kind, command=check.command, count=count)
