"""All the languages as one set of patterns, since notes mix them within a sentence.

Each is compiled when it is first needed. Compiling them all takes longer than a hook may.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property

from scanner.proofs import Kind
from verify.claims.languages import LANGUAGES, NARROW_LANGUAGES
from verify.claims.languages.language import COMMAND, NUMBER, Language
from verify.runners.tasks import KINDS

Pattern = re.Pattern[str]
_SUBJECT = "<subject>"


class _InAnyLanguage:
    """The attribute of this name, of all the languages, as one pattern."""

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, phrases: "Phrases", _: type) -> Pattern:
        patterns = (getattr(language, self._name) for language in phrases.languages)
        pattern = _compile("|".join(filter(None, patterns)))
        vars(phrases)[self._name] = pattern
        return pattern


class Phrases:
    """`Language` says what each attribute is."""

    result = _InAnyLanguage()
    all_of_them = _InAnyLanguage()
    joint = _InAnyLanguage()
    some_tests = _InAnyLanguage()
    not_a_check = _InAnyLanguage()
    not_tests = _InAnyLanguage()
    not_run = _InAnyLanguage()
    unreal_before = _InAnyLanguage()
    unreal_after = _InAnyLanguage()
    failure = _InAnyLanguage()
    mended = _InAnyLanguage()
    retraction = _InAnyLanguage()
    plan = _InAnyLanguage()

    def __init__(self, languages: tuple[Language, ...]) -> None:
        self.languages = languages
        self._subjects = {kind: _subjects(languages, kind) for kind in KINDS}
        self._assertions = [pair for language in languages for pair in language.assertions]
        self._compiled: dict[str, Pattern] = {}

    @cached_property
    def subject(self) -> Pattern:
        """Its groups are named after the kinds."""
        return _compile("|".join(f"(?P<{kind}>{words})" for kind, words in self._subjects.items()))

    @cached_property
    def counts(self) -> list[Pattern]:
        return [_compile(pattern) for language in self.languages for pattern in language.counts]

    def predicates_for(self, text: str) -> Iterator[Pattern]:
        """The assertions that begin with a subject, without it: it is slow to compile and find."""
        for hint, pattern in self._assertions:
            if pattern.startswith(_SUBJECT) and _compile(hint).search(text):
                yield _compile(pattern.removeprefix(_SUBJECT))

    def assertions_for(self, text: str) -> Iterator[Pattern]:
        """The others."""
        for hint, pattern in self._assertions:
            if not pattern.startswith(_SUBJECT) and _compile(hint).search(text):
                yield self._with_subject(pattern)

    def _with_subject(self, pattern: str) -> Pattern:
        if pattern not in self._compiled:
            subject = f"(?P<subject>{'|'.join(self._subjects.values())}|{COMMAND})"
            self._compiled[pattern] = _compile(pattern.replace(_SUBJECT, subject))
        return self._compiled[pattern]


def phrases_for(text: str) -> Phrases:
    is_wide = not text.isascii() and any("ぁ" <= sign <= "힣" for sign in text)
    return _phrases(is_wide)


@cache
def _phrases(is_wide: bool) -> Phrases:
    return Phrases(LANGUAGES if is_wide else NARROW_LANGUAGES)


@cache
def _compile(pattern: str) -> Pattern:
    # To re, a Hangul particle is part of the English word that it follows.
    return re.compile(pattern.replace("<n>", NUMBER).replace(r"\b", r"(?a:\b)"))


def _subjects(languages: tuple[Language, ...], kind: Kind) -> str:
    english, *others = (each.subjects[kind] for each in languages if kind in each.subjects)
    return "|".join(
        [rf"(?<![a-z0-9_./])(?:{english})(?![a-z0-9_]|[./][a-z]|\([a-z-]+\):? \w)", *others]
    )
