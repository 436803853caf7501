"""Read the TRX report of ``dotnet test``."""

from pathlib import Path
from xml.etree import ElementTree

from verify.run.results.outcomes import TestCounts


def read(path: Path) -> TestCounts:
    passed, failures, skips = 0, [], []
    for result in ElementTree.parse(path).iterfind(".//{*}UnitTestResult"):
        # A test with rows of data is listed round the results of its rows.
        if result.find("{*}InnerResults") is not None:
            continue
        name, outcome = result.get("testName", "a test"), result.get("outcome")
        message = result.findtext(".//{*}Message", "")
        if outcome == "Passed":
            passed += 1
        elif outcome in ("Failed", "Error", "Timeout", "Aborted"):
            failures.append((name, message))
        else:
            skips.append(message or name)
    return TestCounts(passed, tuple(failures), tuple(skips))
