"""Cut a passage into sentences, and find the checks that each one mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from scanner.proofs import Kind
from verify.claims.languages.language import COMMAND
from verify.claims.markup import kinds_of_command, mark, without_quotations
from verify.claims.phrases import Phrases, phrases_for
from verify.runners.tasks import KINDS

BULLET = r"(?:[\s>#+•]|[-*](?= )|\d{1,4}[.)] |\[[xX]\])*+"
_END = (
    r"""`[^`]{1,1000}`|"[^"]{1,200}"|“[^”]{1,200}”|「[^」]{1,200}」"""
    r"|(?P<end>(?<![ ./])(?<!\be\.g)(?<!\bi\.e)(?<!\bincl)(?<!\bvs)[.!?]\**+(?= |$)|。\**+)"
)
_LONGEST_SOURCE = 2000
_LONGEST_TEXT = 600


@dataclass(frozen=True, slots=True)
class Check:
    """A word such as "lint", or a command."""

    start: int
    end: int
    kinds: tuple[Kind, ...]
    command: str | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    source: str
    text: str
    """As `mark` gives it. Every position is one in this."""
    phrases: Phrases
    checks: tuple[Check, ...]

    def check_before(self, position: int) -> Check | None:
        return next((check for check in reversed(self.checks) if check.end <= position), None)

    def bracket_around(self, position: int) -> int | None:
        """Where the bracket opens that is still open at ``position``."""
        opened = []
        for bracket in re.finditer(r"[()]", self.text[:position]):
            if bracket[0] == "(":
                opened.append(bracket.start())
            elif opened:
                opened.pop()
        return opened[-1] if opened else None

    def source_around(self, position: int) -> str:
        """The words of the note between the semicolons on either side of ``position``."""
        marked = [found.start() for found in re.finditer(";", self.text)]
        if not marked:
            return self.source
        written = re.finditer("[;；]", without_quotations(self.source))
        start, end = 0, len(self.source)
        for place, semicolon in zip(marked, written, strict=False):
            if self.bracket_around(place) is not None:
                continue
            if place >= position:
                end = semicolon.start()
                break
            start = semicolon.end()
        return self.source[start:end].strip()


def split(passage: str) -> Iterator[tuple[int, str]]:
    """Each sentence, after its offset in the passage."""
    start = len(passage) - len(re.sub(f"^{BULLET}", "", passage))
    ends = [found.end() for found in re.compile(_END).finditer(passage, start) if found["end"]]
    for end in (*ends, len(passage)):
        if source := passage[start:end].lstrip():
            yield end - len(source), source[:_LONGEST_SOURCE]
        start = end


@lru_cache(maxsize=32)
def read(source: str) -> Sentence:
    marked = mark(source[:_LONGEST_SOURCE])
    text = marked.text[:_LONGEST_TEXT]
    phrases = phrases_for(text)
    checks = [
        Check(*word.span(), (next(kind for kind in KINDS if word[kind]),))
        for word in phrases.subject.finditer(text)
    ]
    for place, command in zip(re.finditer(COMMAND, text), marked.commands, strict=False):
        checks.append(Check(*place.span(), kinds_of_command(command), command))
    return Sentence(source, text, phrases, tuple(sorted(checks, key=lambda check: check.start)))


def without_brackets(text: str) -> str:
    """``text`` without the remarks that it holds whole."""
    for _ in range(2):
        text = re.sub(r" ?\([^()]*+\)", "", text)
    return text
