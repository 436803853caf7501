"""Read the summary that a runner prints for people. A test can forge one, so reports come first."""

import re
from dataclasses import dataclass

_PASSED = (
    r"^\W*Tests:? +(?:\d+ \w+(?:,| \|) )*(\d+) passed",
    r"^test result: \w+\. (\d+) passed",
    r"^[= ]*+(?:\d+ \w+, )*(\d+) passed(?:, \d+ [\w ]+?)*(?: in [\d.]+ ?m?s| \([\d.]+m?s\)|$)",
    r"^ *+(\d+) (?:pass|passing|tests? passed)\b",
    r"^[#ℹ] pass +(\d+)",
    r"\bPassed: +(\d+)",
    r"\btests? run: (\d+) passed",
    r"^ok \| (\d+) passed",
)
_TOTAL = (
    r"^Ran (\d+) tests? in ",
    r"Tests run: (\d+), Failures: \d+, Errors: \d+(?:, Skipped: \d+)?$",
    r"^(\d+) (?:examples?|tests?|specs?|runs?), (?:\d+ assertions, )?\d+ failures?",
    r"^OK \((\d+) tests?",
    r"tests failed out of (\d+)",
    r"Executed (\d+) tests?, with",
)
_FAILURE = (
    r"(?<![\w.])[1-9]\d*+ (?:tests? )?(?:failed|failing|fail|failures?|errors?)\b"
    r"|^[#ℹ] fail +[1-9]|\b(?:Failures|Errors|Failed): +[1-9]|^(?:--- )?FAIL(?:ED|URES)?\b"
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
    r"(?<![\w.])[1-9]\d*+ (?:tests? )?(?:fail|errors? in \d++\.)|^[#ℹ] fail +[1-9]|^(?:--- )?FAIL"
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


def green_kinds(output: str) -> set[str]:
    """The kinds of check that say they passed, in the output of several."""
    text = plain(output)
    kinds = {kind for kind, sign in _SIGNS.items() if re.search(sign, text, re.MULTILINE)}
    has_failed = re.search(_TEST_FAILURE, text, re.MULTILINE)
    return kinds | {"tests"} if summarise(text).count and not has_failed else kinds


def _count(text: str) -> int | None:
    for pattern in (*_PASSED, *_TOTAL):
        if counts := [int(found) for found in re.findall(pattern, text, re.MULTILINE)]:
            # cargo prints one summary for each test program.
            count = sum(counts) if "test result" in pattern else counts[-1]
            skipped = re.findall(r"(?:skipped=|Skipped: )(\d+)", text) if pattern in _TOTAL else []
            return max(count - int(skipped[-1]), 0) if skipped else count
    return None
