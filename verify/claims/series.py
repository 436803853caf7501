"""Share one result among the checks of a series: "lint, types and tests pass", or the reverse."""

import re
from collections.abc import Iterator

from verify.claims.assertions import TICKS, Assertion
from verify.claims.sentences import Check, Sentence, without_brackets

_VERB = (
    r"\b(?<!-)(?:(?!target|focus|relat|affect|isolat|bundl|automat|combin|embedd|shar"
    r"|generat)[a-z]{2,}ed(?!-)|(?:re)?wrote|made|is"
    r"|are|was|were|has|have|fix|add|new|to|for|with|of|but|so|no"
    r"|^ ?[a-z]{3,}ing(?<!existing)(?= ))\b"
    r"|新增|添加|修[复復改]|更新|[补補]|追加|修正|추가|수정"
)
_OPENING = r"[,;:—–(|·→]| - |\b(?:re-?)?ran\b|\b(?:verified|confirmed)\b"
_LONGEST_ITEM = 45
"""In characters, with a command as one."""


def others_in_series(assertion: Assertion, sentence: Sentence) -> list[Check]:
    return [*reversed(list(_before(assertion, sentence))), *_after(assertion, sentence)]


def _before(assertion: Assertion, sentence: Sentence) -> Iterator[Check]:
    text, phrases = sentence.text, sentence.phrases
    last = assertion.check
    position = last.start if last and last.start < assertion.result else assertion.result
    bracket = sentence.bracket_around(assertion.result)
    if bracket is not None and bracket >= position:
        return
    if last is None and not _ends_its_clause(assertion, sentence):
        return
    earlier = [
        check
        for check in sentence.checks
        if check.end <= position and not _describes_a_command(check, position, sentence)
    ]
    if last is None and _is_a_remark_on_something_else(assertion, earlier, sentence):
        return
    is_series = bool(earlier) and _is_shared(assertion, position, earlier, sentence)
    is_pair = False
    for check in reversed(earlier):
        between = text[check.end : position]
        # In "26 tests, fmt+clippy clean", the result is only the pair's.
        if is_pair and "," in between and not phrases.all_of_them.search(text, position):
            return
        is_pair = between == "+"
        if phrases.result.search(between) or phrases.not_run.search(between):
            return
        between = without_brackets(between)
        if last is None:
            between = re.sub(r"; (?=all|both)| (?:are|were) (?=(?:all )?$)", ", ", between)
        if re.search(r"[;|=]|\d/\d", between) or not _are_names(between, sentence):
            return
        position = check.start
        if last and _are_one(check, last, between, sentence):
            continue
        if last and len(_items(between, sentence)) == 1:
            return
        is_series = is_series or bool(phrases.joint.search(between))
        modifiers = re.split(_OPENING, _items(text[: check.start], sentence)[-1])[-1]
        if not is_series or not _is_name(modifiers):
            return
        yield check
        last = check


def _describes_a_command(word: Check, end: int, sentence: Sentence) -> bool:
    """Whether it is part of a remark that closes before ``end``, as in "`npm test` (9 tests)"."""
    bracket = sentence.bracket_around(word.start)
    if word.command or bracket is None or bracket == sentence.bracket_around(end):
        return False
    described = sentence.check_before(bracket)
    return bool(described and described.command and bracket - described.end <= 1)


def _is_a_remark_on_something_else(
    assertion: Assertion, earlier: list[Check], sentence: Sentence
) -> bool:
    """Whether the result has a subject of its own in its bracket: "demo (login, search all ok)"."""
    bracket = sentence.bracket_around(assertion.result)
    if bracket is None or not earlier or earlier[-1].start > bracket:
        return False
    words = sentence.phrases.all_of_them.sub("", sentence.text[bracket : assertion.result])
    return len(re.findall(r"[^\W\d]++", words)) > 2


def _are_one(first: Check, second: Check, between: str, sentence: Sentence) -> bool:
    """Whether these are two names for a check, as in "ran `pytest`, all 9 tests pass"."""
    is_same_kind = not set(first.kinds).isdisjoint(second.kinds)
    are_commands = first.command and second.command
    is_explained = re.match(r" ?[:→—–(-]", between)
    is_joined = sentence.phrases.joint.search(between) and not is_explained
    return is_same_kind and not are_commands and not is_joined


def _is_shared(assertion: Assertion, end: int, earlier: list[Check], sentence: Sentence) -> bool:
    """Whether commas are enough to make a series. In "5 tests, build passes" they aren't."""
    last = assertion.check
    if last is None:
        words = sentence.text[earlier[-1].end : assertion.end]
        return bool(sentence.phrases.all_of_them.search(words)) or words.startswith(")")
    if sentence.phrases.all_of_them.search(sentence.text, end, assertion.end):
        return True
    is_bracketed = sentence.bracket_around(end) != sentence.bracket_around(assertion.result)
    return is_bracketed or len(earlier) > 1 or bool(last.command and earlier[-1].command)


def _ends_its_clause(assertion: Assertion, sentence: Sentence) -> bool:
    return (
        re.match(r" ?(?:$|[.。,;():—]|\w+ly\b|on |in )", sentence.text[assertion.end :]) is not None
    )


def _after(assertion: Assertion, sentence: Sentence) -> Iterator[Check]:
    text = sentence.text
    if assertion.kind:
        return
    opening = re.match(r" ?[:(—–]", text[assertion.end :])
    is_first = not text[: assertion.result].strip("| ")
    if not opening and not is_first:
        return
    # A tick also marks a chore as done, so it counts only for a command that follows it.
    needs_a_command = not opening or text[assertion.result] in TICKS
    start = assertion.end + (opening.end() if opening else 0)
    closer = r";|\)" if opening and "(" in opening[0] else ";"
    closing = re.search(closer, _blank_remarks(text[start:]))
    end = start + closing.start() if closing else len(text)
    for item in re.finditer(r"[^,·]+", _blank_remarks(text[start:end])):
        first, stop = start + item.start(), start + item.end()
        if sentence.phrases.not_run.search(text, first, stop):
            return
        checks = [check for check in sentence.checks if first <= check.start < stop]
        if needs_a_command:
            checks = [check for check in checks if check.command]
            if not checks or re.search(r"\w$|\w $", text[first : checks[0].start]):
                return
        name = re.split(" [—–-] ", item[0])[0]
        if not _are_names(name, sentence):
            return
        yield from (check for check in checks if check.command or _is_head(check, sentence))


def _is_head(check: Check, sentence: Sentence) -> bool:
    """Whether the word names its item, as "build" does in "release build" but not "build log"."""
    rest = sentence.text[check.end :].lstrip()
    return not re.match(r"\w", rest) or sentence.phrases.joint.match(rest) is not None


def _blank_remarks(text: str) -> str:
    return re.sub(r"\([^()]*+\)", lambda remark: " " * len(remark[0]), text)


def _items(text: str, sentence: Sentence) -> list[str]:
    return re.split("[,·]", sentence.phrases.joint.sub(",", text))


def _are_names(text: str, sentence: Sentence) -> bool:
    return all(_is_name(item) for item in _items(text, sentence))


def _is_name(item: str) -> bool:
    return len(item) <= _LONGEST_ITEM and not re.search(_VERB, item)
