"""Read the TRX report of ``dotnet test``."""

from pathlib import Path
from xml.etree import ElementTree

from scanner.proofs import TestStatus
from verify.run.results.outcomes import Case, TestCounts, count

_STATUSES = {"Passed": TestStatus.PASSED}
_STATUSES |= dict.fromkeys(("Failed", "Error", "Timeout", "Aborted"), TestStatus.FAILED)


def read(path: Path) -> TestCounts:
    cases = []
    for result in ElementTree.parse(path).iterfind(".//{*}UnitTestResult"):
        # A test with rows of data is listed round the results of its rows.
        if result.find("{*}InnerResults") is not None:
            continue
        status = _STATUSES.get(result.get("outcome", ""), TestStatus.SKIPPED)
        message = result.findtext(".//{*}Message", "")
        cases.append(Case(result.get("testName", "a test"), status, message))
    return count(cases)
