"""Read jest's JSON report, which vitest writes too."""

import json
from pathlib import Path

from verify.run.results.outcomes import TestCounts


def read(path: Path) -> TestCounts:
    passed, failures, skips = 0, [], []
    for file in json.loads(path.read_bytes())["testResults"]:
        tests = file["assertionResults"]
        for test in tests:
            if test["status"] == "passed":
                passed += 1
            elif test["status"] == "failed":
                failures.append((test["fullName"], "\n".join(test["failureMessages"] or ())))
            else:
                skips.append(test["fullName"])
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            failures.append((file["name"], file["message"]))
    return TestCounts(passed, tuple(failures), tuple(skips), _coverage(path.with_suffix("")))


def _coverage(folder: Path) -> float | None:
    summary = folder / "coverage-summary.json"
    if not summary.is_file():
        return None
    percent = json.loads(summary.read_bytes())["total"]["lines"]["pct"]
    return None if percent == "Unknown" else float(percent)
