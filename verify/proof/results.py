"""Ask a run about its tests, and tell which files a test's name points to."""

import re
from collections.abc import Iterable, Mapping

from scanner.proofs import Run, TestStatus


def passing(run: Run) -> set[str]:
    return {name for name, status in run.tests.items() if status is TestStatus.PASSED}


def failing(run: Run) -> set[str]:
    return {name for name, status in run.tests.items() if status is TestStatus.FAILED}


def has_failed(run: Run) -> bool:
    return bool(run.exit_code or run.failed)


def has_passed(run: Run) -> bool:
    return run.exit_code == 0 and not (run.failed or run.obstacle)


def without_parameters(test: str) -> str:
    """Return the name that pytest's cases in brackets, or Go's subtests, share."""
    place, mark, own = test.partition("::")
    if " " not in own:
        own = own.partition("/")[0] if "[" not in own else own
    return re.sub(r"\[.*\]$", "", f"{place}{mark}{own}")


def short_name(test: str) -> str:
    """Return a test's name as its source spells it, without its file, module or class."""
    own = without_parameters(test).rpartition("::")[2]
    return own if " " in own else own.rpartition(".")[2]


def tests_in(tests: Iterable[str], files: Mapping[str, str]) -> set[str]:
    """Return those that stand in ``files``, given as texts by name. In doubt, a test does."""
    text = "\n".join(files.values())
    words = set(re.findall(r"\w+", text))
    found = set()
    for test in tests:
        place, name = test.partition("::")[0], short_name(test)
        if re.search(r"\.(?:py|[cm]?[jt]sx?)$", place):
            is_inside = place in files
        else:
            # A title may begin with those of the groups round it.
            is_inside = name in words or (" " in name and " ".join(name.split()[-2:]) in text)
        if is_inside:
            found.add(test)
    return found
