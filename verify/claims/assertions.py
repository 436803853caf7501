"""Pair each word that says "passed" with the check that it is said of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scanner.proofs import Kind
from verify.claims.languages.english import LINKING, PARTS
from verify.claims.languages.language import OPAQUE, TEST_FILE
from verify.claims.sentences import Check, Sentence, without_brackets

TICKS = "✅✔✓🟢"
_FULL_SCORE = r"(?<![\d/.-])(?P<all>[1-9][\d,]*+) ?/ ?(?P=all)(?![\d/])"
_NOTHING_FOUND = r"(?<=[ :])0(?= ?(?:$|[,;·|()+]|[/.](?! ?\d)))"
_TICKED_OFF = (
    r" ?(?:done|complete|created|added|written|updated|implemented|configured|set up|완료|完)"
)
_SEPARATOR = r"(?:[:|→—–=>(,]|\s-)\s*+$"
_ONLY_LINKING = rf"(?:[\W\d{OPAQUE}]|(?:{LINKING})(?![a-z]))*+"
_PART = rf"(?<![a-z-])(?:{PARTS}|js|ts|node|go|java|kotlin|swift):? $"
_FURTHEST_RESULT = 120


@dataclass(frozen=True, slots=True)
class Assertion:
    """Words that say something passed. They may yet prove to be a plan or a denial."""

    start: int
    result: int
    """Where the word that says so begins."""
    end: int
    check: Check | None
    kind: Kind | None
    """None when nothing says what passed."""
    stands_alone: bool = True
    """Otherwise it is a claim only by way of a list, as in "passed: lint, build"."""
    is_of_a_part: bool = False


def assertions_in(sentence: Sentence) -> list[Assertion]:
    found = [*_from_phrases(sentence), *_from_layout(sentence)]
    own = [assertion for assertion in found if not _is_said_of_another(assertion, sentence)]
    return sorted(own, key=lambda assertion: (assertion.result, assertion.check is None))


def _from_phrases(sentence: Sentence) -> Iterator[Assertion]:
    text, phrases = sentence.text, sentence.phrases
    predicates = list(phrases.predicates_for(text)) if sentence.checks else []
    for check in sentence.checks:
        for predicate in predicates:
            if match := predicate.match(text, check.end):
                yield _from_phrase(check.start, match, sentence)
    for pattern in phrases.assertions_for(text):
        for match in pattern.finditer(text):
            yield _from_phrase(match.start(), match, sentence)


def _from_phrase(start: int, match: re.Match[str], sentence: Sentence) -> Assertion:
    result = match.start("result")
    named = [check for check in sentence.checks if start <= check.start < match.end()]
    if not named:
        kind: Kind | None = None if "weak" in match.groupdict() else "tests"
        return Assertion(start, result, match.end(), None, kind)
    check = named[-1]
    # In "build: `make check` passes", the word picks one of the command's kinds.
    said = [word.kinds[0] for word in named if not word.command and word.kinds[0] in check.kinds]
    return Assertion(start, result, match.end(), check, (said or check.kinds)[0])


def _from_layout(sentence: Sentence) -> Iterator[Assertion]:
    """Read the terse form of a report: a check, some punctuation and a result."""
    text = sentence.text
    for result in sentence.phrases.result.finditer(text):
        check = sentence.check_before(result.start())
        if check and _is_beside(check, result, sentence):
            yield Assertion(check.start, result.start(), result.end(), check, check.kinds[0])
        else:
            yield Assertion(result.start(), result.start(), result.end(), None, None, False)
    for result in re.finditer(f"{_FULL_SCORE}|{_NOTHING_FOUND}", text):
        check = sentence.check_before(result.start())
        if check and _is_figure_of(check, result, sentence):
            yield Assertion(check.start, result.start(), result.end(), check, check.kinds[0])
        elif result["all"] and _is_score_of_a_part(result, sentence):
            yield Assertion(
                result.start(), result.start(), result.end(), None, "tests", is_of_a_part=True
            )


def _is_beside(check: Check, result: re.Match[str], sentence: Sentence) -> bool:
    text = sentence.text
    gap = without_brackets(text[check.end : result.start()])
    if len(gap) > _FURTHEST_RESULT or re.search("[;·]", gap):
        return False
    if result[0] in TICKS and not check.command:
        is_chore = text[check.start] == TEST_FILE or re.match(_TICKED_OFF, text[result.end() :])
        if is_chore or re.search(r"\b(?:add|wr[io]te|creat|updat|implement)", text[: check.start]):
            return False
    if re.fullmatch(_ONLY_LINKING, gap):
        return True
    if not check.command or ")" in gap or sentence.phrases.not_run.search(gap):
        return False
    # Anything may describe a command, as long as the result has a place of its own.
    before_all = sentence.phrases.all_of_them.sub("", gap)
    return re.search(_SEPARATOR, before_all) is not None


def _is_figure_of(check: Check, figure: re.Match[str], sentence: Sentence) -> bool:
    gap = without_brackets(sentence.text[check.end : figure.start()])
    if figure["all"]:
        is_linked = re.fullmatch(_ONLY_LINKING, gap) and not re.search(r"[;·,]", gap)
        return "tests" in check.kinds and bool(is_linked)
    finds_faults = check.kinds[0] in ("lint", "types")
    return finds_faults and bool(re.fullmatch(r"[ :=→]*+(?:\d++ ?(?:→|->) ?)?", gap))


def _is_score_of_a_part(score: re.Match[str], sentence: Sentence) -> bool:
    """As in "backend 37/37, tsc clean". With no check beside it, it may count tasks."""
    before, after = sentence.text[: score.start()], sentence.text[score.end() :]
    is_alone = re.search(_PART, before[-20:]) and re.match(r" ?(?:$|[,;.。·+)])", after)
    return bool(is_alone and sentence.checks)


def _is_said_of_another(assertion: Assertion, sentence: Sentence) -> bool:
    """Whether the result belongs to a later item, as in "`npm test`, `./demo` (ok)"."""
    check = assertion.check
    if check is None:
        return False
    bracket = sentence.bracket_around(assertion.result)
    if bracket is not None and bracket >= check.end:
        between = without_brackets(sentence.text[check.end : bracket])
        return re.search(r",|\band the ", between) is not None
    gap = without_brackets(sentence.text[check.end : assertion.result])
    rest_of_cell, is_in_later_cell, _ = gap.partition("|")
    if is_in_later_cell and not check.command and not re.fullmatch(_ONLY_LINKING, rest_of_cell):
        return True
    is_shared = sentence.phrases.all_of_them.search(sentence.text, check.end, assertion.end)
    return bool(re.search(f", ?{OPAQUE}[^,]*+$", gap)) and not is_shared
