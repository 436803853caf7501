"""Read the Test Anything Protocol."""

import re
from pathlib import Path

from scanner.proofs import TestStatus
from verify.run.results.outcomes import Case, TestCounts, count

_RESULT = r"(?m)^(not )?ok \d+\b(?: -)? ?(.*)\n?((?:[ \t].*\n?)*+)"


def read(path: Path) -> TestCounts:
    counts = parse(path.read_text(encoding="utf-8", errors="replace"))
    if counts is None:
        raise ValueError(f"{path} doesn't hold the tests that it plans")
    return counts


def parse(text: str) -> TestCounts | None:
    """Return the results. A stream that is cut short counts only if a test had failed by then."""
    plans = re.findall(r"(?m)^1\.\.(\d{1,9})\b", text)
    results = re.findall(_RESULT, text)
    is_whole = bool(plans) and sum(map(int, plans)) <= len(results)
    if not (is_whole or re.search(r"(?m)^TAP version \d", text)):
        return None
    cases = []
    for is_failure, description, details in results:
        name = re.sub(r"(?i) *# *(?:skip|todo|time=).*", "", description)
        if re.search(r"(?i)# *(?:skip|todo)\b", description):
            cases.append(Case(name, TestStatus.SKIPPED, description))
        elif is_failure:
            cases.append(Case(name, TestStatus.FAILED, details[:4000]))
        else:
            cases.append(Case(name, TestStatus.PASSED))
    has_failure = any(case.status is TestStatus.FAILED for case in cases)
    return count(cases) if is_whole or has_failure else None
