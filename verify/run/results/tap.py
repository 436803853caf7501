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
    """Count the results. Return None unless there are as many as the plans announce."""
    plans = re.findall(r"(?m)^1\.\.(\d{1,9})\b", text)
    results = re.findall(_RESULT, text)
    if not plans or sum(map(int, plans)) > len(results):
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
    return count(cases)
