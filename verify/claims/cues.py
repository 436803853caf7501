"""Search a whole note for the words without which a line need not be read."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from verify.claims.languages import LANGUAGES

_OF_SUCCESS = [cue for language in LANGUAGES for cue in language.cues]
_OF_SUCCESS_IN_ASCII = [cue for cue in _OF_SUCCESS if cue[0].isascii()]


class Line(NamedTuple):
    number: int
    """From 0."""
    start: int
    end: int
    cues: list[re.Match[str]]


def words_of_success(lowered: str) -> list[re.Match[str]]:
    return find_cues(_OF_SUCCESS_IN_ASCII if lowered.isascii() else _OF_SUCCESS, lowered)


def find_cues(cues: Iterable[str], lowered: str) -> list[re.Match[str]]:
    """The matches, in order. Each cue is a pattern that begins with a plain character."""
    found: list[re.Match[str]] = []
    for cue in cues:
        if cue[0] in lowered:
            found += _compiled(cue).finditer(lowered)
    return sorted(found, key=re.Match.start)


def lines_with(cues: list[re.Match[str]]) -> Iterator[Line]:
    line = Line(0, 0, -1, [])
    for cue in cues:
        if cue.start() > line.end:
            if line.cues:
                yield line
            text = cue.string
            start = text.rfind("\n", 0, cue.start()) + 1
            end = text.find("\n", cue.start())
            number = line.number + text.count("\n", line.start, start)
            line = Line(number, start, len(text) if end < 0 else end, [])
        line.cues.append(cue)
    if line.cues:
        yield line


@cache
def _compiled(cue: str) -> re.Pattern[str]:
    return re.compile(cue, re.ASCII)
