"""Decide which sentences of a passage state that a check passes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from scanner.proofs import Kind
from verify.claims.languages.language import COMMAND
from verify.claims.markup import Marked
from verify.claims.phrases import Phrases, cues_for, phrases_for
from verify.commands.kinds import KINDS, kinds_of_line

_SENTENCE = r"(?:[^.!?。]|[.!?](?! |$)|(?<=\be\.g)\.|(?<=\bi\.e)\.)++[.!?。]*+"
_BULLET = r"^(?:[\s>#+•-]|\d++[.)] |\[x\])*+"
_AND = r"\band\b|[&+/・和与與及と와과및]"
_DETERMINERS = r"(?:(?:both|the|all|full|unit|\d{1,7}) ){0,3}"
_LONGEST_SENTENCE = 600


@dataclass(frozen=True, slots=True)
class Statement:
    kind: Kind | None
    """None for "all green", which is a claim only beside a command."""
    count: int | None
    command: str | None


def statements(marked: Marked) -> Iterator[Statement]:
    phrases = phrases_for(marked.text)
    text = re.sub(_BULLET, "", marked.text)
    sentences = [sentence.strip() for sentence in re.findall(_SENTENCE, text)]
    seen = 0
    for index, sentence in enumerate(sentences):
        commands = marked.commands[seen : seen + sentence.count(COMMAND)]
        seen += len(commands)
        if any(map(f" {sentence}".__contains__, cues_for(sentence))):
            found = list(_in_sentence(sentence[:_LONGEST_SENTENCE], commands, phrases))
            if found and not any(map(phrases.retraction.search, sentences[index + 1 : index + 2])):
                yield from found


def _in_sentence(sentence: str, commands: tuple[str, ...], phrases: Phrases) -> Iterator[Statement]:
    matches = list(_assertions(sentence, phrases))
    matches.sort(key=lambda match: (match.start("result"), "subject" not in match.groupdict()))
    told: set[tuple[Kind | None, str | None]] = set()
    start = 0
    for match in matches:
        kind, command = _topic(match, commands, phrases)
        if (kind, command) in told or (kind is None and told):
            continue
        told.add((kind, command))
        if _is_real(match, phrases):
            is_whole, count = _count(match, start, phrases) if kind == "tests" else (True, None)
            if is_whole:
                for other in _listed_before(match, commands, phrases):
                    if (other.kind, other.command) not in told:
                        told.add((other.kind, other.command))
                        yield other
                yield Statement(kind, count, command)
        start = match.end()


def _assertions(sentence: str, phrases: Phrases) -> Iterator[re.Match[str]]:
    """Looking for a subject is the slow part of a pattern, so it is done once for them all."""
    starts = [found.start() for found in phrases.subject_start.finditer(sentence)]
    for pattern, is_led in zip(phrases.assertions, phrases.led_by_subject, strict=True):
        if is_led:
            end = 0
            for start in starts:
                if start >= end and (match := pattern.match(sentence, start)):
                    end = match.end()
                    yield match
        elif starts or "subject" not in pattern.groupindex:
            yield from pattern.finditer(sentence)


def _topic(
    match: re.Match[str], commands: tuple[str, ...], phrases: Phrases
) -> tuple[Kind | None, str | None]:
    """What is said to pass, and the nearest command of that kind in the sentence."""
    places = [found.start() for found in re.finditer(COMMAND, match.string)]
    nearest = sorted(
        zip(places, commands, strict=False),
        key=lambda pair: (max(match.start() - pair[0], pair[0] - match.end() + 3, 0), -pair[0]),
    )
    groups = match.groupdict()
    named = list(phrases.subject.finditer(match[0]))
    is_counted = re.match(r"\d|pass", match[0]) and "subject" not in groups
    kind: Kind | None = None
    if COMMAND in match[0] and not (named and named[-1].start() > match[0].rindex(COMMAND)):
        kinds = kinds_of_line(nearest[0][1])
        said = next((k for k in kinds if named and named[0][k]), kinds[0])
        return said, nearest[0][1]
    if named:
        kind = next(k for k in KINDS if named[-1][k])
    elif is_counted or "weak" not in groups:
        kind = "tests"
    for _, command in nearest:
        kinds = kinds_of_line(command)
        if kind is None or kind in kinds:
            return kind or kinds[0], command
    return kind, None


def _listed_before(
    match: re.Match[str], commands: tuple[str, ...], phrases: Phrases
) -> list[Statement]:
    """The earlier checks in "tests, lint and build pass"."""
    sentence, end = match.string, match.start("result")
    if not re.search(_AND, sentence[:end]):
        return []
    items = [
        (found.span(), Statement(next(k for k in KINDS if found[k]), None, None))
        for found in phrases.subject.finditer(sentence, 0, end)
    ]
    for found, command in zip(re.finditer(COMMAND, sentence[:end]), commands, strict=False):
        items.append((found.span(), Statement(kinds_of_line(command)[0], None, command)))
    items.sort(key=lambda item: item[0])
    listed: list[Statement] = []
    for ((start, stop), item), ((following, _), _) in reversed(list(pairwise(items))):
        joint = rf",? ?(?:{_AND}){'?' if listed else ''} ?{_DETERMINERS}"
        opening = re.search(rf"(?:^|[,:;—–+&/・] ?)({_DETERMINERS})$", sentence[:start])
        if not (opening and stop < following and re.fullmatch(joint, sentence[stop:following])):
            break
        count = re.search(r"\d+", opening[1]) if item.kind == "tests" else None
        listed.insert(0, replace(item, count=int(count[0]) if count else None))
    return listed


def _is_real(match: re.Match[str], phrases: Phrases) -> bool:
    sentence = match.string
    lead = sentence[: match.start()].rpartition(";")[2].lstrip()
    before, after = lead + sentence[match.start() : match.start("result")], sentence[match.end() :]
    if phrases.unreal_before.search(before) or phrases.unreal_after.search(after):
        return False
    if re.search(r"\bafter (?:the |all )?$", lead) or phrases.retraction.search(after):
        return False
    failed_earlier = phrases.failure.search(sentence, 0, match.start("result"))
    if failed_earlier and not phrases.mended.search(sentence, 0, match.end()):
        return False
    other = phrases.subject.search(after)
    is_other_check = other and other.lastgroup != "tests"
    return not phrases.failure.search(after[: other.start()] if other and is_other_check else after)


def _count(match: re.Match[str], start: int, phrases: Phrases) -> tuple[bool, int | None]:
    """Whether all passed, and how many: the number nearest to the word that says so."""
    sentence, result = match.string, match.start("result")
    for part in re.finditer(
        r"(?<![\d/-])(\d++) ?(?:/|(?:out )?of(?: the)?) ?(\d++)(?!/)", sentence
    ):
        is_near = match.start() - 12 <= part.end() and part.start() <= match.end() + 3
        if is_near and part[1] != part[2] and "skip" not in sentence:
            return False, None
    for part in re.finditer(r"(\d++) ?[개건件个個]\w{0,4} ?[中중] ?(\d++) ?[개건件个個]", sentence):
        if part[1] != part[2]:
            return False, None
    found = [
        (max(result - count.end(), count.start() - match.end(), 0), rank, count[1])
        for rank, pattern in enumerate(phrases.counts)
        for count in pattern.finditer(sentence, min(start, match.start()))
        if count[1] != "0" or count.start() <= match.start()
    ]
    distance, _, digits = min(found, default=(0, 0, None))
    number = int(digits.replace(",", "")) if digits and distance <= 60 else None
    return number != 0, number
