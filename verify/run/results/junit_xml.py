"""Read JUnit XML. Its totals differ from one tool to the next, so the cases are counted."""

from pathlib import Path
from xml.etree import ElementTree

from verify.run.results.outcomes import TestCounts


def read(path: Path) -> TestCounts:
    passed, failures, skips = 0, [], []
    for case in ElementTree.parse(path).iter("testcase"):
        name = case.get("name", "a test")
        problems = [*case.findall("failure"), *case.findall("error")]
        skipped = case.find("skipped")
        if problems:
            # CTest has only the test's output to show.
            said = (problems[0].get("message"), problems[0].text, case.findtext("system-out"))
            failures.append((name, "\n".join(filter(None, said))[:4000]))
        elif skipped is not None:
            skips.append(skipped.get("message") or name)
        elif case.get("status") in ("disabled", "notrun"):
            skips.append(name)
        else:
            passed += 1
    return TestCounts(passed, tuple(failures), tuple(skips))
