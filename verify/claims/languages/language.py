"""The shape of a language's phrases. They are matched against lower-cased, marked-up text."""

from dataclasses import dataclass

from scanner.proofs import Kind

COMMAND = "\ue000"
"""Stands for a command in the text that phrases see."""
OPAQUE = "\ue001"
"""Stands for a quotation or other code."""
TEST_FILE = "\ue002"
"""Stands for the name of a test, or of a file of tests."""
ALWAYS = ""
"""The hint of an assertion that is tried on every sentence."""
NUMBER = (
    r"(?=\d)(?<![\d.#/])(?<!\d,)(?<![a-z_])(?<![a-z\d][-–])"
    r"(?:\d{1,3}(?:,\d{3})++|\d{1,7}+)(?![.:–-]\d| ?%)"
)


@dataclass(frozen=True, slots=True)
class Language:
    cues: tuple[str, ...]
    """Patterns for the raw text. Every claim holds one, so a line without any is never read.

    Each begins with a plain character, which makes it forty times faster to search for.
    """
    subjects: dict[Kind, str]
    assertions: tuple[tuple[str, str], ...]
    """A hint and a pattern. The pattern is compiled and tried only if the hint is in the sentence.

    ``<subject>`` is any language's subject or a command, and ``<n>`` a number.
    """
    result: str
    """Words that say "passed", whatever they say it of."""
    all_of_them: str
    """Makes a result hold for a whole list."""
    joint: str
    """Joins the items of a list."""
    counts: tuple[str, ...]
    some_tests: str
    """Just before the word for tests, this narrows them."""
    not_a_check: str
    """Just before a subject, this makes it a trial by hand."""
    not_tests: str
    """Just before a bare count, this says that something else was counted."""
    not_run: str
    """Beside a command, this says that it gave no pass."""
    unreal_before: str
    """Earlier in the sentence, this makes it a plan, a condition, a denial or hearsay."""
    unreal_after: str
    failure: str
    mended: str
    """Puts a failure that was mentioned before the claim into the past."""
    retraction: str
    plan: str
    """A heading, column or lead-in under which nothing is reported as done."""
