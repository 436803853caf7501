"""Tell when one text gives another value than a second for the same thing.

No model is asked. This goes by shared words, so it misses a paraphrase.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from mesh.extensions.common.governed_files import digest_of
from recall.terms import terms_of

_NUMBER = r"(?<![A-Za-z\d.])v?(\d+(?:[.,]\d+)*)"
_NEGATION = r"(?i)\b(?:not|never|no|cannot|avoid)\b|n['’]t\b|않|금지|[말마]라|마세요|말 것"
_EMPHASIS = r"(?i)\b(?:never|always|cannot|avoid)\b"
_LINK = r": |\s=\s| (?:is|are|was|were|uses|runs on) |[은는] "
_LONGEST = 400
_MOST_STATEMENTS = 1000


@dataclass(frozen=True, slots=True)
class Statement:
    text: str
    terms: frozenset[str]
    numbers: frozenset[str]
    is_negated: bool
    subject: frozenset[str]
    name: frozenset[str]
    """The value given to the subject, when that is a name such as ``PostgreSQL``."""


def checksum(text: str) -> str:
    """Hash the words and signs of ``text``. Wrapping, bullets and emphasis don't count."""
    bare = re.sub(r"(?m)^[ \t>#]*+(?:[-*+] )?", "", text)
    return digest_of(" ".join(re.findall(r"\w+|[^\w\s*`]", bare)))


@lru_cache(maxsize=512)
def contradiction(held: str, said: str) -> tuple[str, str] | None:
    """Return a sentence of ``held`` and the sentence of ``said`` that contradicts it."""
    own, by_term = _statements(held), _index(held)
    for other in _statements(said):
        near = [own[n] for n in sorted({n for term in other.terms for n in by_term.get(term, ())})]
        if not any(_agrees(statement, other) for statement in near):
            for statement in near:
                if _contradicts(statement, other):
                    return statement.text, other.text
    return None


@lru_cache(maxsize=512)
def _index(text: str) -> dict[str, list[int]]:
    by_term: dict[str, list[int]] = {}
    for number, statement in enumerate(_statements(text)):
        for term in statement.terms:
            by_term.setdefault(term, []).append(number)
    return by_term


def _agrees(held: Statement, said: Statement) -> bool:
    is_same = (held.numbers, held.is_negated) == (said.numbers, said.is_negated)
    return is_same and bool(held.terms) and held.terms <= said.terms


def _contradicts(held: Statement, said: Statement) -> bool:
    shared = len(held.terms & said.terms)
    if held.is_negated != said.is_negated:
        is_same = held.numbers == said.numbers and shared >= 0.75 * len(held.terms | said.terms)
        return is_same and shared >= 2
    has_subject = bool(held.subject) and held.subject == said.subject
    if held.numbers - said.numbers and said.numbers - held.numbers:
        names_it = bool(held.subject) and held.subject <= said.terms
        is_about_it = shared >= 2 and (names_it or shared >= 0.75 * len(held.terms))
        return not held.is_negated and (has_subject or is_about_it)
    is_renamed = not (held.name <= said.terms or said.name <= held.terms)
    return has_subject and is_renamed and not held.is_negated


@lru_cache(maxsize=512)
def _statements(text: str) -> tuple[Statement, ...]:
    pieces = re.split(r"\n|(?<=[.!?;]) ", re.sub(r"</?\w{1,20}>", "\n", text))
    sentences = (re.sub(r"^[\s>#*+-]*+(?:\d+[.)](?: |$))?", "", piece).strip() for piece in pieces)
    kept = [sentence for sentence in dict.fromkeys(sentences) if 0 < len(sentence) <= _LONGEST]
    return tuple(map(_statement, kept[:_MOST_STATEMENTS]))


def _statement(text: str) -> Statement:
    *before, value = re.split(_LINK, text.replace("*", ""))
    is_pair = ": " in text or " = " in text
    is_name = len(value.split()) <= 3 and (is_pair or bool(re.search(r"[A-Z`/_]|\w-\w", value)))
    return Statement(
        text,
        _terms(text),
        frozenset(number.replace(",", "") for number in re.findall(_NUMBER, text)),
        bool(re.search(_NEGATION, text)),
        _terms(before[-1]) if before else frozenset(),
        _terms(value) if is_name else frozenset(),
    )


def _terms(text: str) -> frozenset[str]:
    return frozenset(terms_of(re.sub(_EMPHASIS, " ", re.sub(_NUMBER, " ", text))))
