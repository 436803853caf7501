"""Add up the reports that the probes wrote during a run."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True, slots=True)
class TestCounts:
    passed: int
    failures: tuple[tuple[str, str], ...] = ()
    """The name and the error of each test, or file of tests, that failed."""
    skips: tuple[str, ...] = ()
    coverage: float | None = None
    leaks: tuple[str, ...] = ()
    """Files that were imported from the checkout rather than from the copy."""
    installed: tuple[str, ...] = ()
    """The packages that were imported from an environment."""


def read_reports(folder: Path) -> TestCounts | None:
    """None if no runner reported, or if a report is unreadable."""
    try:
        tallies = [_ours(_load(path)) for path in sorted(folder.glob("*.json"))]
        tallies += [_jest(path) for path in sorted(folder.glob("*.jest"))]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    if not tallies:
        return None
    coverages = [tally.coverage for tally in tallies if tally.coverage is not None]
    return TestCounts(
        sum(tally.passed for tally in tallies),
        tuple(failure for tally in tallies for failure in tally.failures),
        tuple(skip for tally in tallies for skip in tally.skips),
        round(min(coverages), 2) if coverages else None,
        tuple(leak for tally in tallies for leak in tally.leaks),
        tuple(package for tally in tallies for package in tally.installed),
    )


def _load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _ours(report: Any) -> TestCounts:
    return TestCounts(
        int(report["passed"]),
        tuple((str(name), str(error)) for name, error in report["failures"]),
        tuple(map(str, report["skips"])),
        report.get("coverage"),
        tuple(report.get("leaks", ())),
        tuple(report.get("installed", ())),
    )


def _jest(path: Path) -> TestCounts:
    """Read jest's format, which vitest writes too."""
    passed, failures, skips = 0, [], []
    for file in _load(path)["testResults"]:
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
    summary = path.with_suffix("") / "coverage-summary.json"
    percent = _load(summary)["total"]["lines"]["pct"] if summary.exists() else None
    return TestCounts(
        passed, tuple(failures), tuple(skips), None if percent == "Unknown" else percent
    )
