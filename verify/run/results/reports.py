"""Add up the reports that the runners wrote during a run."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import ParseError

from scanner.proofs import TestStatus
from verify.run.results import jest_json, junit_xml, tap, trx
from verify.run.results.outcomes import Case, TestCounts, count, total
from verify.runners import beside_manifests


def read_reports(paths: Sequence[Path]) -> TestCounts | None:
    """Add up the reports. Return None if there is none, or if one is unreadable."""
    try:
        reports = [
            _READERS[path.suffix](path)
            for path in paths
            if path.suffix in _READERS and path.is_file() and not path.is_symlink()
        ]
    except (OSError, ValueError, LookupError, TypeError, ParseError):
        return None
    return total(reports) if reports else None


def reports_in_project(root: Path, files: Sequence[str]) -> Iterator[Path]:
    """Yield the reports that Maven and Gradle leave in their own build folders."""
    for pattern in beside_manifests(files, lambda runner: runner.report_files):
        yield from root.glob(pattern)


def _read_ours(path: Path) -> TestCounts:
    report = json.loads(path.read_bytes())
    cases = [
        Case(str(name), TestStatus(status), str(said)) for name, status, said in report["cases"]
    ]
    counts = replace(count(cases, report.get("coverage")), is_printed=bool(report.get("printed")))
    return replace(counts, statuses={}) if report.get("nameless") else counts


_READERS: dict[str, Callable[[Path], TestCounts]] = {
    ".json": _read_ours,
    ".jest": jest_json.read,
    ".xml": junit_xml.read,
    ".tap": tap.read,
    ".trx": trx.read,
}
