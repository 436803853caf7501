"""The outcomes of a run's tests."""

from collections.abc import Sequence
from dataclasses import dataclass, replace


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

    def without(self, prefix: str) -> "TestCounts":
        """Return these counts with ``prefix`` taken out of every name and message."""
        failures = [(name.replace(prefix, ""), e.replace(prefix, "")) for name, e in self.failures]
        skips = [skip.replace(prefix, "") for skip in self.skips]
        return replace(self, failures=tuple(failures), skips=tuple(skips))


def total(parts: Sequence[TestCounts]) -> TestCounts:
    coverages = [part.coverage for part in parts if part.coverage is not None]
    return TestCounts(
        sum(part.passed for part in parts),
        tuple(failure for part in parts for failure in part.failures),
        tuple(skip for part in parts for skip in part.skips),
        round(min(coverages), 2) if coverages else None,
        any(part.is_printed for part in parts),
    )
