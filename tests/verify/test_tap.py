"""A harness that crashes leaves its stream without a plan."""

from verify.run.results import tap

BEGUN = "TAP version 13\nok 1 adds\n"
CRASH = "TypeError: Cannot read properties of undefined\n"


def test_a_failure_before_a_crash_is_still_named():
    counts = tap.parse(f"{BEGUN}not ok 2 throws\n{CRASH}")

    assert counts.statuses == {"adds": "passed", "throws": "failed"}


def test_passes_before_a_crash_are_no_result():
    assert tap.parse(BEGUN + CRASH) is None
    assert tap.parse(f"{BEGUN}not ok 2 later # TODO\n{CRASH}") is None
