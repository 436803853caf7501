"""The shape of a language's phrases. They are matched against lower-cased, marked-up text."""

from dataclasses import dataclass

from scanner.proofs import Kind

COMMAND = "\ue000"
"""Stands for a command in the text that phrases see."""
OPAQUE = "\ue001"
"""Stands for a quotation or other code."""
NUMBER = (
    r"(?=\d)(?<![\d.#/])(?<!\d,)(?<![a-z_])(?<![a-z]-)"
    r"(?:\d{1,3}(?:,\d{3})++|\d{1,7}+)(?![.:]\d| ?%)"
)


@dataclass(frozen=True, slots=True)
class Language:
    cues: tuple[str, ...]
    """Every claim holds one of these, so a line without any is never looked at."""
    subjects: dict[Kind, str]
    assertions: tuple[str, ...]
    """``<subject>`` is any language's subject or a command, and ``<n>`` a number."""
    counts: tuple[str, ...]
    unreal_before: str
    """Earlier in the sentence, this makes it a plan, a condition, a denial or hearsay."""
    unreal_after: str
    failure: str
    mended: str
    """Puts a failure that was mentioned before the claim into the past."""
    retraction: str
    plan: str
    """A heading, column or lead-in under which nothing is reported as done."""
