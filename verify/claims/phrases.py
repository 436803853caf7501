"""All four languages as one set of patterns, since notes mix them within a sentence."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from verify.claims.languages.chinese import CHINESE
from verify.claims.languages.english import ENGLISH
from verify.claims.languages.japanese import JAPANESE
from verify.claims.languages.korean import KOREAN
from verify.claims.languages.language import COMMAND, NUMBER, Language
from verify.commands.kinds import KINDS

Pattern = re.Pattern[str]
_ALL = (ENGLISH, KOREAN, CHINESE, JAPANESE)
_WIDE_CUES = tuple(dict.fromkeys(cue for language in _ALL for cue in language.cues))


@dataclass(frozen=True, slots=True)
class Phrases:
    subject: Pattern
    """Its groups are named after the kinds."""
    subject_start: Pattern
    """Matches, with no width, wherever a subject or a command begins."""
    assertions: tuple[Pattern, ...]
    led_by_subject: tuple[bool, ...]
    """For each assertion, whether it can begin only there."""
    counts: tuple[Pattern, ...]
    unreal_before: Pattern
    unreal_after: Pattern
    failure: Pattern
    mended: Pattern
    retraction: Pattern
    plan: Pattern


def cues_for(text: str) -> tuple[str, ...]:
    return _WIDE_CUES if _is_wide(text) else ENGLISH.cues


def phrases_for(text: str) -> Phrases:
    return _compiled(_is_wide(text))


def _is_wide(text: str) -> bool:
    return not text.isascii() and re.search("[ぁ-ヶ一-龥가-힣]", text) is not None


@cache
def _compiled(wide: bool) -> Phrases:
    languages = _ALL if wide else (ENGLISH,)
    subjects = {kind: _subjects(languages, kind) for kind in KINDS}
    subject = f"(?P<subject>{'|'.join(subjects.values())}|{COMMAND})"
    assertions = [pattern for language in languages for pattern in language.assertions]

    def build(pattern: str) -> Pattern:
        text = pattern.replace("<subject>", subject).replace("<n>", NUMBER)
        # To re, a Hangul particle is part of the English word that it follows.
        return re.compile(text.replace(r"\b", r"(?a:\b)"))

    def either(patterns: Iterable[str]) -> Pattern:
        return build("|".join(patterns))

    return Phrases(
        either(f"(?P<{kind}>{pattern})" for kind, pattern in subjects.items()),
        build("(?=<subject>)"),
        tuple(map(build, assertions)),
        tuple(pattern.startswith("<subject>") for pattern in assertions),
        tuple(build(pattern) for language in languages for pattern in language.counts),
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
    return "|".join([rf"(?<![a-z0-9_./])(?:{english})(?![a-z0-9_]|[./][a-z])", *others])
