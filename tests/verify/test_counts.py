"""Reports and printed summaries that no installed runner writes in these tests."""

import pytest

from verify.run.results.printed import printed_counts
from verify.run.results.reports import read_reports, reports_in_project

JUNIT = """<testsuite tests="99">
  <testcase name="sums"/>
  <testcase name="retried"><flakyFailure message="once"/></testcase>
  <testcase name="rounds"><error message="off by one"/></testcase>
  <testcase name="later"><skipped/></testcase>
</testsuite>"""
TRX = """<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
  <UnitTestResult testName="rows" outcome="Passed"><InnerResults>
    <UnitTestResult testName="rows (1)" outcome="Passed"/>
    <UnitTestResult testName="rows (2)" outcome="Passed"/>
  </InnerResults></UnitTestResult>
  <UnitTestResult testName="rounds" outcome="Failed">
    <Output><ErrorInfo><Message>off by one</Message></ErrorInfo></Output>
  </UnitTestResult>
  <UnitTestResult testName="later" outcome="NotExecuted"/>
</Results></TestRun>"""


@pytest.mark.parametrize(("name", "text"), [("a.xml", JUNIT), ("a.trx", TRX)])
def test_a_report_is_counted_by_its_cases(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig")

    counts = read_reports([tmp_path / name])

    assert (counts.passed, counts.failures) == (2, (("rounds", "off by one"),))
    assert counts.skips == ("later",)


def test_a_torn_report_gives_no_count(tmp_path):
    (tmp_path / "a.xml").write_text(JUNIT[:60])

    assert read_reports([tmp_path / "a.xml"]) is None


def test_maven_and_gradle_reports_are_found_beside_their_manifests(folder):
    reports = ["api/target/surefire-reports/TEST-a.xml", "web/build/test-results/test/TEST-b.xml"]
    folder.write(dict.fromkeys([*reports, "docs/target/surefire-reports/TEST-c.xml"], ""))

    found = reports_in_project(folder.path, ["api/pom.xml", "web/build.gradle.kts"])

    assert sorted(found) == [folder.path / name for name in reports]


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("1..3\nok 1 a\nok 2 b # SKIP\nok 3 c\n", 2),
        ("1..3\nok 1 a\n", None),
        ("a:test:   2 passing (3ms)\nb:test:   3 passing (1ms)\n", 5),
        ("Tests: 5, Assertions: 9, Skipped: 1.", 4),
        ("All 12 tests passed", 12),
        ("3 passed, 1 failed", None),
    ],
)
def test_printed_counts(output, passed):
    counts = printed_counts(output)

    assert (counts and counts.passed) == passed
