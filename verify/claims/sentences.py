"""Cut a passage into sentences, and find the checks that each sentence mentions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from verify.claims.languages import phrases_for
from verify.claims.languages.language import COMMAND, Language
from verify.claims.markup import mark
from verify.commands.names import CHECKERS, kinds_of_command
from verify.runners.tasks import KINDS, Kinds

BULLET = r"^(?:[\s>#+•]|[-*](?= )|\d{1,4}[.)] |\[[xX]\])*+"
QUOTED = r"""`[^`]{1,1000}`|"[^"]{1,200}"|“[^”]{1,200}”|「[^」]{1,200}」"""
_END = r"(?P<end>(?<![ ./])(?<!\be\.g)(?<!\bi\.e)(?<!\bincl)(?<!\bvs)[.!?]\**+(?= |$)|。\**+)"
_ENDS_A_WORD = r"(?![a-z0-9_]|[./][a-z]|\([a-z-]+\)!?:)"
_LONGEST_SOURCE = 2000
_LONGEST_TEXT = 600


@dataclass(frozen=True, slots=True)
class Check:
    """A word such as "lint", or a command."""

    start: int
    end: int
    kinds: Kinds
    command: str | None = None


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    """As `mark` gives it. Every position is one in this."""
    phrases: Language
    checks: tuple[Check, ...]

    def checks_before(self, position: int) -> list[Check]:
        """Return them nearest first, without those of a remark as in "`npm test` (9 tests)"."""
        found: list[Check] = []
        for check in (check for check in self.checks if check.end <= position):
            bracket = self.bracket_around(check.start)
            is_closed = bracket is not None and bracket != self.bracket_around(position)
            is_remark = is_closed and found and bracket == found[0].end + 1
            if check.command or not is_remark:
                found.insert(0, check)
        return found

    def bracket_around(self, position: int) -> int | None:
        """Return where the bracket opens that is still open at ``position``."""
        opened = blank_remarks(self.text[:position]).rfind("(")
        return opened if opened >= 0 else None


def split(passage: str) -> Iterator[tuple[int, str]]:
    """Yield each sentence, after its offset in the passage."""
    start = len(passage) - len(re.sub(BULLET, "", passage))
    marks = re.compile(f"{QUOTED}|{_END}").finditer(passage, start)
    for end in (*(found.end() for found in marks if found["end"]), len(passage)):
        if source := passage[start:end].lstrip():
            yield end - len(source), source[:_LONGEST_SOURCE]
        start = end


@lru_cache(maxsize=32)
def read(source: str) -> Sentence:
    marked, commands = mark(source[:_LONGEST_SOURCE])
    text = marked[:_LONGEST_TEXT]
    phrases = phrases_for(text)
    placed = zip(re.finditer(COMMAND, text), commands, strict=False)
    checks = [Check(*sign.span(), kinds_of_command(one) or ("tests",), one) for sign, one in placed]
    for word in re.finditer(rf"(?<![a-z0-9_./])[a-z][a-z0-9_-]*+{_ENDS_A_WORD}", text):
        if kind := CHECKERS.get(word[0].removesuffix("-strict")):
            checks.append(Check(*word.span(), (kind,)))
    words = "|".join(f"(?P<{kind}>{getattr(phrases, kind)})" for kind in KINDS)
    is_whole = rf"(?:(?<![a-z0-9_./])|(?=[^ -~]))(?:{words})(?:(?<=[^ -~])|{_ENDS_A_WORD})"
    for word in re.finditer(is_whole, text):
        if not any(check.start <= word.start() < check.end for check in checks):
            checks.append(Check(*word.span(), tuple(kind for kind in KINDS if word[kind])))
    return Sentence(text, phrases, tuple(sorted(checks, key=lambda check: check.start)))


@lru_cache(maxsize=256)
def blank_remarks(text: str) -> str:
    """Return ``text`` at the same length, with blanks for the brackets that it holds whole."""
    for _ in range(3):
        text = re.sub(r"\([^()]*+\)", lambda remark: " " * len(remark[0]), text)
    return text


def without_remarks(text: str) -> str:
    return re.sub(" +", " ", blank_remarks(text))
