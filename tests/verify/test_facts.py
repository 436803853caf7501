"""What a text says about Git and files. Model-written cases."""

import pytest

from verify.facts.find_facts import find_facts


def read(text):
    return [(fact.kind, fact.subject, fact.target) for fact in find_facts(text) if fact.is_certain]


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Committed as `3f2a9c1`.", [("commit", "3f2a9c1", None)]),
        ("Committed as 3829141.", [("commit", "3829141", None)]),
        ("The fix is committed in 3f2a9c1.", [("commit", "3f2a9c1", None)]),
        ("Pushed to fix/tax-rounding.", [("pushed", None, None)]),
        ("Pushed `fix/tax` to origin.", [("pushed", "fix/tax", None)]),
        ("The work is fully merged into main.", [("merged", None, "main")]),
        ("Merged `fix/tax` into `release/2.1`.", [("merged", "fix/tax", "release/2.1")]),
        ("Merged into the coupon branch.", [("merged", None, "coupon")]),
        ("**Working tree:** clean", [("clean", None, None)]),
        ("`git status` is clean.", [("clean", None, None)]),
        ("- Clean working directory", [("clean", None, None)]),
        ("No uncommitted changes.", [("clean", None, None)]),
        ("Everything is committed.", [("clean", None, None)]),
        ("Added `a/x.py` and `a/y.py`.", [("file", "a/x.py", None), ("file", "a/y.py", None)]),
    ],
)
def test_what_is_a_fact(text, facts):
    assert read(text) == facts


@pytest.mark.parametrize(
    "text",
    [
        "Committed the fixture for order 12345678.",
        "Neither is pushed.",
        "Merged the helpers into utils.",
        "Merged into main.py.",
        "Merged into the main loop.",
        "The old folder was merged into docs/guides/.",
        "It is merged into main once the review ends.",
        "I ran the installer in a clean worktree.",
        "Working tree clean at the start.",
        "The script prints: working tree clean",
        "Created `tmp/probe.py`, then deleted it.",
        "Added `dist/app.js` and `logs` to .gitignore.",
        "The migration is on the tax branch and has not yet been\nmerged into main.",
    ],
)
def test_what_is_none(text):
    assert find_facts(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Committed as 3f2a9c1 in `../web`.",
        "Committed a workaround for 3f2a9c1.",
        "No uncommitted changes under `src/` now.",
        "Merged to main:\n- the tax fix",
    ],
)
def test_a_fact_that_may_be_about_something_else_cannot_be_refuted(text):
    assert [fact.is_certain for fact in find_facts(text)] == [False]
