"""The verdict table, and its JUnit form."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from scanner.proofs import Claim, Run
from verify.junit import report
from verify.verdicts import judge

CLAIM = Claim("22 tests GREEN", command="pytest", claimed=22)
GREEN = Run("r", "", "/shop", "pytest", tree="a", kind="tests", exit_code=0, passed=22, failed=0)
RED = replace(GREEN, exit_code=1, passed=21, failed=1, output="\x1b<boom>")
SHORT = replace(GREEN, passed=21)


@pytest.mark.parametrize(
    ("claim", "runs", "tree", "verdict", "reason"),
    [
        (CLAIM, [], "a", "unverified", "not run"),
        (Claim("green"), [], "a", "unverifiable", "no command"),
        (CLAIM, [GREEN], "a", "verified", "22 passed"),
        (CLAIM, [SHORT], "a", "refuted", "21 passed, but 22"),
        (CLAIM, [GREEN], "b", "stale", "the tree has changed"),
        (replace(CLAIM, commit="abcd"), [GREEN], "b", "verified", "22 passed"),
        (CLAIM, [GREEN, replace(RED, tree="b")], "b", "stale", "regressed"),
        (replace(CLAIM, kind="lint"), [GREEN], "a", "unverifiable", "`pytest` checks tests"),
    ],
)
def test_verdicts(claim, runs, tree, verdict, reason):
    judgement = judge(claim, runs, tree)

    assert judgement.verdict == verdict
    assert judgement.reason.startswith(reason)


def test_a_borrowed_command_never_refutes_by_count_alone():
    assert judge(CLAIM, [SHORT], "a", borrowed=True).verdict == "unverifiable"
    assert judge(CLAIM, [RED], "a", borrowed=True).verdict == "refuted"


def test_a_borrowed_command_does_not_refute_lint_by_a_failing_test():
    both = replace(RED, command="ruff check . && pytest", kinds=("tests", "lint"))

    assert judge(replace(CLAIM, kind="lint"), [both], "a", borrowed=True).verdict == "unverifiable"
    assert judge(CLAIM, [both], "a", borrowed=True).verdict == "refuted"


def test_junit_fails_a_regression():
    regressed = judge(CLAIM, [GREEN, replace(RED, tree="b")], "b")

    assert ElementTree.fromstring(report([("a.md", CLAIM, regressed)])).get("failures") == "1"


def test_junit():
    rows = [("a.md", CLAIM, judge(CLAIM, runs, "a")) for runs in ([GREEN], [RED], [])]

    root = ElementTree.fromstring(report(rows))

    assert [root.get(total) for total in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert root.find(".//failure").text.endswith("<boom>")
