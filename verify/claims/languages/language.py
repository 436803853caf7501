"""The shape of a language's phrases. They are matched against lower-cased, marked-up text."""

from dataclasses import dataclass

COMMAND = "\ue000"
"""Stands for a command in the text that phrases see."""
OPAQUE = "\ue001"
"""Stands for a quotation or other code."""
TEST_FILE = "\ue002"
"""Stands for the name of a test, or of a file of tests."""
NUMBER = (
    r"(?=\d)(?<![\d.#/])(?<!\d,)(?<![a-z_])(?<![a-z\d][-–])"
    r"(?:\d{1,3}(?:,\d{3})++|\d{1,7}+)(?![.:–-]\d| ?%)"
)


@dataclass(frozen=True, slots=True)
class Language:
    cues: tuple[str, ...]
    """A line without one is never read. Each begins with a plain character, for a fast search."""
    tests: str
    result: str
    """Words that say "passed" of the check before them."""
    counted: str
    """From a number to its result, where that alone means tests: "22 passed"."""
    counts: tuple[str, ...]
    all_of_them: str
    joint: str
    not_run: str
    """Beside a command, this says that it gave no pass."""
    hedge: str
    """Earlier in its clause, this makes a result a plan, a denial or a guess."""
    frame: str
    """A condition, an instruction or hearsay, which also takes in the clauses after its own."""
    hedge_after: str
    plan: str
    """A heading, column or lead-in under which nothing is reported as done."""
    lint: str = ""
    types: str = ""
    build: str = ""
    around: tuple[str, ...] = ()
    """Wordings that say it of the check inside them: "no <check> errors"."""
    some_tests: str = ""
    """Just before the word for tests, this narrows them."""
    by_hand: str = ""
    """Just before a check, this makes it a trial by hand."""
    failure: str = ""
    mended: str = ""
    """Puts a failure that was mentioned before the claim into the past."""
    retraction: str = ""
