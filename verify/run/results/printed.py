"""Read the summary that a runner prints for people. A test can forge one, so reports come first."""

import re
from dataclasses import dataclass, replace

from verify.run.results import tap
from verify.run.results.outcomes import TestCounts
from verify.runners import RUNNERS

_PASSED = (
    *(runner.printed_passed for runner in RUNNERS if runner.printed_passed),
    # Deno, uvu, and the many scripts that say it in so many words.
    r"^ok \| (\d+) passed",
    r"(?i)^ *+(?:tests )?passed: +(\d+)$",
    r"(?i)^\W*+(?:all )?(\d+)(?:/\d+)? (?:(?:tests?|checks?|specs?) )?passed\b",
)
_TOTAL = (
    *(runner.printed_total for runner in RUNNERS if runner.printed_total),
    # ExUnit, Jasmine, minitest and bats; XCTest; prove.
    r"^(\d+) (?:tests?|specs?|runs?), (?:\d+ assertions, )?\d+ failures?",
    r"Executed (\d+) tests?, with",
    r"^Files=\d+, Tests=(\d+),",
)
_FAILURE = (
    r"(?<![\w.])[1-9]\d*+ (?:tests? )?(?:failed|failing|fail|failures?|errors?)\b"
    r"|^[#ℹ] fail +[1-9]|\b(?:Failures|Errors|Failed): +[1-9]"
    r"|^(?:--- )?FAIL(?:ED|URES)?\b(?!:? +0\b)"
    r"|BUILD FAIL|^error(?:\[E\d+\])?:|\berror TS\d+|^npm (?:ERR!|error)|^make.{0,9}: \*\*\*"
    r"|ELIFECYCLE|\.\.\.Failed$|: command not found$"
)
_SUCCESS = (
    r"^ok[ \t]++\S++[ \t]++(?:[\d.]+s|\(cached\))(?!.*no tests to run)|^OK\b|^PASS$|BUILD SUCCESS"
    r"|^All checks passed|^Success: no issues|^ *+Finished .{0,80} in |\b0 (?:errors|issues)\b"
    r"|Build succeeded|[Cc]ompiled successfully|built in \d|already formatted|no offenses"
    r"|All tests passed|congratulations :\)|\.\.\.Passed$|^Successfully built"
)
_SIGNS = {"lint": r"^All checks passed", "types": r"^Success: no issues"}
_TEST_FAILURE = (
    r"(?<![\w.])[1-9]\d*+ (?:tests? )?(?:fail|errors? in \d++\.)|^[#ℹ] fail +[1-9]"
    r"|^(?:--- )?FAIL(?!\w*:? +0\b)"
    r"|\b(?:Failures|Errors|Failed): +[1-9]"
)
_NO_TESTS = (
    r"\bno tests ran\b|^No tests? (?:files )?found|NO TESTS RAN|\[no test(?: files|s to run)\]"
    r"|^[= ]*+\d+ (?:skipped|deselected)\b"
)


@dataclass(frozen=True, slots=True)
class Summary:
    count: int | None
    """How many tests passed."""
    green: bool | None
    """None when the output says neither."""


def plain(output: str) -> str:
    """``output`` without terminal colours."""
    return re.sub(r"\x1b\[[0-9;?]*+[A-Za-z]|\r(?=\n)", "", output)


def summarise(output: str) -> Summary:
    lines = [line[:300].rstrip() for line in plain(output).split("\n")[-2000:]]
    text = "\n".join(lines)
    count = _count(text)
    if re.search(_FAILURE, text, re.MULTILINE):
        return Summary(count, False)
    says_success = re.search(_SUCCESS, text, re.MULTILINE) is not None
    if count is None and not says_success and re.search(_NO_TESTS, text, re.MULTILINE):
        count = 0
    return Summary(count, True if count or says_success else None)


def printed_counts(output: str) -> TestCounts | None:
    """The counts in the output of a run that no runner reported on, if they can be read."""
    # turbo, nx and pnpm put a package's name before each of its lines.
    text = re.sub(r"(?m)^[\w@/.-]++[: ][\w:-]+: ", "", plain(output))
    if counts := tap.parse(text):
        return replace(counts, is_printed=True)
    count = summarise(text).count
    return None if count is None or says_failure(text) else TestCounts(count, is_printed=True)


def says_failure(output: str) -> bool:
    """Whether the output reports a failed test."""
    return re.search(_TEST_FAILURE, plain(output), re.MULTILINE) is not None


def green_kinds(output: str) -> set[str]:
    """The kinds of check that say they passed, in the output of several."""
    text = plain(output)
    kinds = {kind for kind, sign in _SIGNS.items() if re.search(sign, text, re.MULTILINE)}
    return kinds | {"tests"} if summarise(text).count and not says_failure(text) else kinds


def _count(text: str) -> int | None:
    for pattern in (*_PASSED, *_TOTAL):
        if counts := [int(found) for found in re.findall(pattern, text, re.MULTILINE)]:
            # Each package of a workspace prints a summary of its own.
            if pattern not in _TOTAL:
                return sum(counts)
            skipped = re.findall(r"(?:skipped=|Skipped: )(\d+)", text)[-len(counts) :]
            return max(sum(counts) - sum(map(int, skipped)), 0)
    return None
