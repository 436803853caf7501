"""The outcomes of a run's tests."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from scanner.proofs import TestStatus

# Where two tests share a name, the later of these stands for both.
_PRECEDENCE = (TestStatus.SKIPPED, TestStatus.PASSED, TestStatus.FAILED)


@dataclass(frozen=True, slots=True)
class Case:
    name: str
    """It begins with its file or package and ``::``, where the runner tells that."""
    status: TestStatus
    said: str = ""
    """Its error, or why it was skipped."""


@dataclass(frozen=True, slots=True)
class TestCounts:
    passed: int
    failures: tuple[tuple[str, str], ...] = ()
    """The name and the error of each test, or file of tests, that failed."""
    skips: tuple[str, ...] = ()
    """The reason or the name of each test that was skipped."""
    coverage: float | None = None
    is_printed: bool = False
    """It was read from text meant for people, which a test could forge."""
    statuses: Mapping[str, TestStatus] = field(default_factory=dict)
    """By name, where the runner names its tests."""

    def without(self, prefix: str) -> "TestCounts":
        """Return these counts with ``prefix`` taken out of every name and message."""
        failures = [(name.replace(prefix, ""), e.replace(prefix, "")) for name, e in self.failures]
        skips = [skip.replace(prefix, "") for skip in self.skips]
        statuses = {name.replace(prefix, ""): status for name, status in self.statuses.items()}
        return replace(self, failures=tuple(failures), skips=tuple(skips), statuses=statuses)


def count(cases: Sequence[Case], coverage: float | None = None) -> TestCounts:
    return TestCounts(
        sum(case.status is TestStatus.PASSED for case in cases),
        tuple((case.name, case.said) for case in cases if case.status is TestStatus.FAILED),
        tuple(case.said or case.name for case in cases if case.status is TestStatus.SKIPPED),
        coverage,
        statuses=_by_name((case.name, case.status) for case in cases),
    )


def total(parts: Sequence[TestCounts]) -> TestCounts:
    coverages = [part.coverage for part in parts if part.coverage is not None]
    return TestCounts(
        sum(part.passed for part in parts),
        tuple(failure for part in parts for failure in part.failures),
        tuple(skip for part in parts for skip in part.skips),
        round(min(coverages), 2) if coverages else None,
        any(part.is_printed for part in parts),
        _by_name(pair for part in parts for pair in part.statuses.items()),
    )


def _by_name(statuses: Iterable[tuple[str, TestStatus]]) -> dict[str, TestStatus]:
    return dict(sorted(statuses, key=lambda pair: _PRECEDENCE.index(pair[1])))
