"""Read jest's JSON report, which vitest writes too."""

import json
from pathlib import Path

from scanner.proofs import TestStatus
from verify.run.results.outcomes import Case, TestCounts, count

_STATUSES = {"passed": TestStatus.PASSED, "failed": TestStatus.FAILED}


def read(path: Path) -> TestCounts:
    cases = []
    for file in json.loads(path.read_bytes())["testResults"]:
        tests = file["assertionResults"]
        for test in tests:
            name = f"{file['name']}::{test['fullName'].strip()}"
            status = _STATUSES.get(test["status"], TestStatus.SKIPPED)
            cases.append(Case(name, status, "\n".join(test["failureMessages"] or ())))
        if file["status"] == "failed" and all(test["status"] != "failed" for test in tests):
            cases.append(Case(file["name"], TestStatus.FAILED, file["message"]))
    return count(cases, _coverage(path.with_suffix("")))


def _coverage(folder: Path) -> float | None:
    summary = folder / "coverage-summary.json"
    if not summary.is_file():
        return None
    percent = json.loads(summary.read_bytes())["total"]["lines"]["pct"]
    return None if percent == "Unknown" else float(percent)
