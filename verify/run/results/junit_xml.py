"""Read JUnit XML. Its totals differ from one tool to the next, so the cases are counted."""

from pathlib import Path
from xml.etree import ElementTree

from scanner.proofs import TestStatus
from verify.run.results.outcomes import Case, TestCounts, count


def read(path: Path) -> TestCounts:
    cases = [_case(element) for element in ElementTree.parse(path).iter("testcase")]
    # Gradle writes each attempt at a test as a case, so the last one decides.
    last = {case.name: case.status for case in cases}
    return count(
        [c for c in cases if not (c.status is TestStatus.FAILED and last[c.name] != c.status)]
    )


def _case(element: ElementTree.Element) -> Case:
    parts = (element.get("classname"), element.get("name", "a test"))
    name = "::".join(dict.fromkeys(filter(None, parts)))
    problems = [*element.findall("failure"), *element.findall("error")]
    # PHPUnit files a test that asserts nothing as an error, though it lets it pass.
    problems = [problem for problem in problems if "RiskyTest" not in problem.get("type", "")]
    skipped = element.find("skipped")
    if problems:
        # CTest has only the test's output to show.
        said = (problems[0].get("message"), problems[0].text, element.findtext("system-out"))
        return Case(name, TestStatus.FAILED, "\n".join(filter(None, said))[:4000])
    if skipped is not None:
        return Case(name, TestStatus.SKIPPED, skipped.get("message", ""))
    is_left_out = element.get("status") in ("disabled", "notrun")
    return Case(name, TestStatus.SKIPPED if is_left_out else TestStatus.PASSED)
