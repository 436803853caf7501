"""All the languages as one set of patterns, since notes mix them within a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from verify.claims.languages.chinese import CHINESE
from verify.claims.languages.english import ENGLISH
from verify.claims.languages.japanese import JAPANESE
from verify.claims.languages.korean import KOREAN
from verify.claims.languages.language import COMMAND, NUMBER, Language
from verify.claims.languages.others import OTHERS
from verify.commands.kinds import KINDS

Pattern = re.Pattern[str]
_NARROW = (ENGLISH, OTHERS)
_ALL = (*_NARROW, KOREAN, CHINESE, JAPANESE)


@dataclass(frozen=True, slots=True)
class Phrases:
    subject: Pattern
    """Its groups are named after the kinds."""
    predicates: tuple[Pattern, ...]
    """The assertions that begin with a subject, without it: it is slow to compile and to find."""
    assertions: tuple[Pattern, ...]
    """The others."""
    result: Pattern
    all_of_them: Pattern
    joint: Pattern
    counts: tuple[Pattern, ...]
    some_tests: Pattern
    not_a_check: Pattern
    not_tests: Pattern
    not_run: Pattern
    unreal_before: Pattern
    unreal_after: Pattern
    failure: Pattern
    mended: Pattern
    retraction: Pattern
    plan: Pattern


def cues_for(text: str) -> tuple[Pattern, ...]:
    return _compiled_cues(_is_wide(text))


def first_cue(text: str) -> int | None:
    """Where lower-cased ``text`` first names a result."""
    return min(
        (found.start() for cue in cues_for(text) if (found := cue.search(text))), default=None
    )


def phrases_for(text: str) -> Phrases:
    return _compiled(_is_wide(text))


def _is_wide(text: str) -> bool:
    return not text.isascii() and re.search("[ぁ-ヶ一-龥가-힣]", text) is not None


@cache
def _compiled_cues(wide: bool) -> tuple[Pattern, ...]:
    languages = _ALL if wide else _NARROW
    return tuple(re.compile(cue, re.ASCII) for language in languages for cue in language.cues)


@cache
def _compiled(wide: bool) -> Phrases:
    languages = _ALL if wide else _NARROW
    subjects = {kind: _subjects(languages, kind) for kind in KINDS}
    subject = f"(?P<subject>{'|'.join(subjects.values())}|{COMMAND})"
    assertions = [pattern for language in languages for pattern in language.assertions]
    led_by_subject = [pattern for pattern in assertions if pattern.startswith("<subject>")]

    def build(pattern: str) -> Pattern:
        text = pattern.replace("<subject>", subject).replace("<n>", NUMBER)
        # To re, a Hangul particle is part of the English word that it follows.
        return re.compile(text.replace(r"\b", r"(?a:\b)"))

    def either(patterns: Iterable[str]) -> Pattern:
        return build("|".join(filter(None, patterns)))

    return Phrases(
        either(f"(?P<{kind}>{pattern})" for kind, pattern in subjects.items()),
        tuple(build(pattern.removeprefix("<subject>")) for pattern in led_by_subject),
        tuple(build(pattern) for pattern in assertions if pattern not in led_by_subject),
        either(language.result for language in languages),
        either(language.all_of_them for language in languages),
        either(language.joint for language in languages),
        tuple(build(pattern) for language in languages for pattern in language.counts),
        either(language.some_tests for language in languages),
        either(language.not_a_check for language in languages),
        either(language.not_tests for language in languages),
        either(language.not_run for language in languages),
        either(language.unreal_before for language in languages),
        either(language.unreal_after for language in languages),
        either(language.failure for language in languages),
        either(language.mended for language in languages),
        either(language.retraction for language in languages),
        either(language.plan for language in languages),
    )


def _subjects(languages: Iterable[Language], kind: str) -> str:
    english, *others = (
        pattern for language in languages for k, pattern in language.subjects.items() if k == kind
    )
    return "|".join(
        [rf"(?<![a-z0-9_./])(?:{english})(?![a-z0-9_]|[./][a-z]|\([a-z-]+\):? \w)", *others]
    )
