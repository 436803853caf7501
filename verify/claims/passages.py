"""Read the sentences of lines that were wrapped together, and lend them a command from nearby."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from verify.claims.candidates import candidate_lines
from verify.claims.markup import kinds_of_command, mark
from verify.claims.pages import Page
from verify.claims.phrases import phrases_for
from verify.claims.sentences import read, split
from verify.claims.statements import Statement, statements_in

_NEAREST_SENTENCES = 3
_WORDS_AROUND_A_COMMAND = 4
_LONGEST_WITH_A_BARE_COMMAND = 80
"""In a longer sentence, a command without backticks is more often a topic than a run."""
_ONLY_A_COUNT = r"(?i)\W*+(?:(?:result|all)\W++)?\d"


@dataclass(frozen=True, slots=True)
class Said:
    """A statement, with where the note makes it."""

    statement: Statement
    line: int
    words: str
    context: str
    """The sentence or line that holds its command."""


def said_in(page: Page, lines: range) -> Iterator[Said]:
    stripped = [page.lines[index].strip() for index in lines]
    sentences = list(split(" ".join(stripped)))
    sources = [source for _, source in sentences]
    for number, (offset, source) in enumerate(sentences):
        if len(sources) > 1 and not candidate_lines(source):
            continue
        sentence = read(source)
        found = statements_in(sentence)
        if not found or _is_retraction(sources[number + 1 : number + 2]):
            continue
        if page.is_planned(lines[0]) or page.is_retracted(lines[-1]):
            return
        breaks = _line_breaks(stripped, offset, source)
        for statement in found:
            line = lines[0] + sum(place <= statement.position for place in breaks)
            said = Said(statement, line, sentence.source_around(statement.position), source)
            is_alone = sum(other.kind == statement.kind for other in found) == 1
            if not statement.command and is_alone:
                before = sources[max(number - _NEAREST_SENTENCES, 0) : number]
                after = sources[number + 1 : number + 1 + _NEAREST_SENTENCES]
                said = with_nearby_command(said, [*reversed(before), *after], page, lines)
            yield said


def with_nearby_command(said: Said, sentences: list[str], page: Page, lines: range) -> Said:
    """Lend a command of the right kind: from ``sentences``, a line beside, or a code block."""
    kind = said.statement.kind
    for context, commands in _lenders(said, sentences, page, lines):
        suited = [c for c in commands if kind is None or kind in kinds_of_command(c)]
        if suited:
            # The count may be the sum of several runs.
            count = said.statement.count if len(set(suited)) == 1 else None
            statement = replace(said.statement, command=suited[0], count=count)
            return replace(said, statement=statement, context=context)
    return said


def _lenders(
    said: Said, sentences: list[str], page: Page, lines: range
) -> Iterator[tuple[str, list[str]]]:
    for source in sentences:
        commands = _spare_commands(source, bool(re.match(_ONLY_A_COUNT, said.words)))
        if len(source) > _LONGEST_WITH_A_BARE_COMMAND:
            commands = [command for command in commands if f"{command}`" in source]
        yield source, commands
    for other in (page.neighbour(lines[0], -1), page.neighbour(lines[-1], 1)):
        if other is None:
            continue
        if fence := page.fence_at(other):
            yield "", list(page.commands_in(fence).values())
        elif not page.is_planned(other) and not _has_its_own_topic(page, other, lines):
            is_first_item = other > lines[-1] and page.is_label(lines[-1])
            others = (page.block_below(lines[-1]) if is_first_item else None) or [other]
            yield page.lines[other], [c for i in others for c in _spare_commands(page.lines[i])]


def _has_its_own_topic(page: Page, other: int, lines: range) -> bool:
    """A neighbouring item or paragraph lends its command only if it says little else."""
    own = lines[0] if other < lines[0] else lines[-1]
    words = re.findall(r"[a-z]++|[^\W\x00-\x7f]{1,3}", mark(page.lines[other][:300]).text)
    return page.are_peers(own, other) and len(words) > _WORDS_AROUND_A_COMMAND


def _spare_commands(source: str, may_have_passed: bool = False) -> list[str]:
    """The commands in ``source``, unless it gives them a result of their own."""
    sentence = read(source)
    commands = [check.command for check in sentence.checks if check.command]
    if not commands or sentence.phrases.failure.search(sentence.text):
        return []
    results = statements_in(sentence)
    if results and (not may_have_passed or any(result.count for result in results)):
        return []
    return commands


def _is_retraction(following: list[str]) -> bool:
    texts = (mark(source[:300]).text for source in following)
    return any(phrases_for(text).retraction.search(text) for text in texts)


def _line_breaks(lines: list[str], offset: int, source: str) -> list[int]:
    """Where each line but the first begins, as a position in the marked sentence."""
    breaks, start = [], 0
    for line in lines[:-1]:
        start += len(line) + 1
        if start - offset < len(source):
            breaks.append(len(mark(source[: max(start - offset, 0)]).text))
    return breaks
