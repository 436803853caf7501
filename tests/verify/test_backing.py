"""Which runs back which claims."""

import pytest

from scanner.proofs import Claim
from verify.backing import SeenRun, find_gap

FILES = ["shop.py", "tests/test_a.py", "tests/test_b.py", "web/a.test.js"]
ALL = Claim("All tests pass")
FILE_B = Claim("`test_b.py` passes.", is_partial=True)
SOME = Claim("The coupon tests pass", is_partial=True)


def passed(command, count=None, cwd=None):
    return SeenRun(command, cwd, ("tests",), True, count)


def failed(command, count=1, is_ours=False):
    return SeenRun(command, None, ("tests",), False, count, is_ours)


def named(command, count=None):
    return Claim("They pass", command=command, claimed=count)


@pytest.mark.parametrize(
    ("claim", "runs"),
    [
        (ALL, [passed("pytest -x -n 2 --tb short")]),
        (ALL, [passed("uv run pytest tests/")]),
        (ALL, [passed("cd /shop && go test ./...")]),
        (ALL, [passed("npm test", cwd="web")]),
        (ALL, [failed("pytest tests/test_a.py"), passed("pytest")]),
        (ALL, [failed("make test", None), passed("pytest")]),
        (SOME, [passed("pytest -k coupon"), failed("pytest")]),
        (named("pytest tests/test_a.py::test_x"), [passed("python -m pytest -q tests")]),
        (named("pytest tests/test_a.py"), [passed("pytest tests/test_a.py"), failed("pytest")]),
        (named("npm test"), [passed("cd web && npm test")]),
        (FILE_B, [passed("pytest tests")]),
        (FILE_B, [passed("pytest tests/test_b.py::test_x")]),
        (Claim("The full suite passes (9 tests)", claimed=9), [passed("pytest", 9)]),
        (named("npm run test"), [passed("npm test")]),
        (
            Claim("15 tests pass", claimed=15),
            [passed("pytest tests/test_a.py", 10), passed("pytest tests/test_b.py", 5)],
        ),
    ],
)
def test_is_backed(claim, runs):
    assert find_gap(claim, runs, FILES, "/shop") is None


@pytest.mark.parametrize(
    ("claim", "runs"),
    [
        (ALL, []),
        (ALL, [passed("pytest tests/test_a.py")]),
        (ALL, [passed("pytest -k coupon")]),
        (ALL, [passed("npm test -- -t coupon")]),
        (ALL, [passed("pytest"), failed("pytest tests/test_a.py")]),
        (ALL, [failed("npm test"), passed("pytest")]),
        (ALL, [failed("pytest", is_ours=True), passed("pytest")]),
        (SOME, [passed("pytest -k coupon"), failed("pytest -k coupon")]),
        (named("pytest"), [passed("pytest tests/test_a.py"), failed("pytest")]),
        (named("npm test"), [passed("pytest")]),
        (FILE_B, [passed("pytest tests/test_a.py")]),
        (Claim("The full suite passes (9 tests)", claimed=9), [passed("pytest -k tax", 9)]),
        (Claim("**All** 9 pass", claimed=9), [passed("pytest -k tax", 9), failed("pytest")]),
        (named("pytest", 22), [passed("pytest", 11), passed("pytest -q", 11)]),
    ],
)
def test_is_not_backed(claim, runs):
    assert find_gap(claim, runs, FILES, "/shop") is not None
