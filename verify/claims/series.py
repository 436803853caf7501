"""Share one result among the checks of a series: "lint, types and tests pass", or the reverse."""

import re
from collections.abc import Iterator

from verify.claims.languages.english import TICKS
from verify.claims.results import Result
from verify.claims.sentences import Check, Sentence, blank_remarks, without_remarks

_NOT_A_NAME = (
    r"\b(?<!-)(?:(?!target|focus|relat|affect|isolat|automat|shar|generat)[a-z]{2,}ed(?!-)"
    r"|(?:re)?wrote|made|is|are|was|were|has|have|fix|add|to|for|with|of|but|so|no|\w+ing the"
    r"|^ ?[a-z]{3,}ing(?<!existing)(?= ))\b|新增|添加|修[复復改正]|更新|追加|추가|수정|(?:\S *){40}"
)
_VOUCHES = r"\W*+(?:i |we )?v(?:erifi|alidat)ed"
_OPENING = r"[;:—–(|=→]| - |\b(?:(?:re-?)?ran|verified|confirmed)\b"


def listed_before(result: Result, sentence: Sentence) -> list[Check]:
    """Return the earlier checks that share the result."""
    text, phrases, end = sentence.text, sentence.phrases, result.start
    if result.check is None:
        if re.match(r" (?!\w+ly\b|on |in )[a-z]", text[result.end :]):
            return []
        end = len(
            re.sub(rf"[ ,:;(—–]*(?:are|were)? ?(?:{phrases.all_of_them})? ?$", "", text[:end])
        )
    # In "the gate (lint, build) passes", the series is in the bracket.
    end -= text[end - 1 : end] == ")" and sentence.bracket_around(result.start) is not None
    openings = re.finditer(_OPENING, blank_remarks(text[:end]))
    start = max((opening.end() for opening in openings), default=0)
    items = list(_items(start, end, sentence))
    found: list[Check] = []
    for first, stop, checks in reversed(items[:-1] if result.check else items):
        if not _is_a_name(first, stop, sentence) or re.search(phrases.result, text[first:stop]):
            break
        found[:0] = checks[-1:]
    # Commas aren't enough for a pair of words: "5 tests, build passes".
    between = without_remarks(text[found[0].end : result.verb]) if found else ""
    is_joined = re.search(rf"{phrases.joint}|{phrases.all_of_them}|\) (?:is )?$", between)
    if len(found) == 2 and re.fullmatch(r", \w+\+\w+ ", between):
        # In "26 tests, fmt+clippy clean", the result is only the pair's.
        return found[1:]
    is_long = result.check and (len(found) > 1 or any(check.command for check in found))
    return found if is_joined or is_long else []


def listed_after(result: Result, sentence: Sentence) -> Iterator[Check]:
    """Yield the checks that a result with no subject introduces."""
    text = sentence.text
    opening = re.compile(r"(?: [\w ]{1,30}\))?\)? ?([:(—–])").match(text, result.end)
    is_vouched = text[result.verb] == "v"
    if result.kind or not (opening or is_vouched or not text[: result.verb].strip("| ")):
        return
    # A tick also marks a chore as done, so it counts only for a command that follows it.
    needs_a_command = text[result.verb] in TICKS or not (opening or re.match(_VOUCHES, text))
    start = opening.end() if opening else result.end
    end = start + len(re.split("[;)]", blank_remarks(text[start:]))[0])
    for first, stop, checks in _items(start, end, sentence):
        is_bare = (
            checks and checks[0].command and not re.search(r"\w ?$", text[first : checks[0].start])
        )
        if not _is_a_name(first, stop, sentence) or (needs_a_command and not is_bare):
            return
        # "build" names its item in "release build", but not in "build log".
        if checks and not re.match(r" ?(?!in |from )\w|: [a-z]", text[checks[-1].end : stop]):
            yield checks[-1]


def _items(start: int, end: int, sentence: Sentence) -> Iterator[tuple[int, int, list[Check]]]:
    """Yield where each item begins and ends, with its checks: only its command, if it has one."""
    plain = " " * start + blank_remarks(sentence.text[start:end]) + ","
    for separator in re.finditer(rf"(?!,\d|/\d)(?:[,·]|{sentence.phrases.joint})", plain):
        checks = [check for check in sentence.checks if start <= check.start < separator.start()]
        named = [check for check in checks if plain[check.start] != " "]
        yield start, separator.start(), [check for check in checks if check.command] or named
        start = separator.end()


def _is_a_name(start: int, end: int, sentence: Sentence) -> bool:
    item = sentence.text[start:end]
    name = re.split(" [—–-] ", blank_remarks(item).strip())[0]
    return not re.search(_NOT_A_NAME, name) and not re.search(sentence.phrases.not_run, item)
