"""Read the Test Anything Protocol."""

import re
from pathlib import Path

from verify.run.results.outcomes import TestCounts

_RESULT = r"(?m)^(not )?ok \d+\b(?: -)? ?(.*)\n?((?:[ \t].*\n?)*+)"


def read(path: Path) -> TestCounts:
    counts = parse(path.read_text(encoding="utf-8", errors="replace"))
    if counts is None:
        raise ValueError(f"{path} doesn't hold the tests that it plans")
    return counts


def parse(text: str) -> TestCounts | None:
    """None unless there are as many results as the plans announce."""
    plans = re.findall(r"(?m)^1\.\.(\d{1,9})\b", text)
    results = re.findall(_RESULT, text)
    if not plans or sum(map(int, plans)) > len(results):
        return None
    passed, failures, skips = 0, [], []
    for is_failure, description, details in results:
        if re.search(r"(?i)# *(?:skip|todo)\b", description):
            skips.append(description)
        elif is_failure:
            failures.append((description, details[:4000]))
        else:
            passed += 1
    return TestCounts(passed, tuple(failures), tuple(skips))
