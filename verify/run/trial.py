"""What a trial is given, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from verify.commands.grammar import Step
from verify.run.results.outcomes import TestCounts
from verify.runners.runner import Build


@dataclass(frozen=True, slots=True)
class Recipe:
    """How a trial differs from one in the plain clean copy."""

    files: frozenset[str] = frozenset()
    """Ignored files to bring along."""
    folders: frozenset[str] = frozenset()
    """Ignored folders to make, empty."""
    builds: tuple[Build, ...] = ()
    placeholders: frozenset[tuple[str, str]] = frozenset()
    """Variables to set, each with a made-up value."""
    broken: frozenset[str] = frozenset()
    """Source files to replace by a syntax error."""
    commit: str | None = None
    """An earlier commit, to run in place of the tree."""

    @property
    def is_experiment(self) -> bool:
        """Whether nobody has ever run the project like this."""
        return bool(self.placeholders or self.broken or self.commit)

    @property
    def label(self) -> str | None:
        if self.broken:
            return "trying it on broken source"
        if self.commit:
            return "trying it on the commit before"
        if self.placeholders:
            return "trying it with further variables"
        return "running with ignored files" if self.files else None


@dataclass(frozen=True, slots=True)
class BuildResult:
    made: frozenset[str] = frozenset()
    """Those of the checkout's ignored files that the build wrote anew."""
    failed: Build | None = None
    output: str = ""
    """What the failed build printed."""


@dataclass(frozen=True, slots=True)
class Trial:
    recipe: Recipe
    exit_codes: Mapping[Step, int]
    """Of the steps that ran, in order."""
    output: str
    """Without colours, and with paths relative to the copy."""
    seconds: float
    counts: TestCounts | None = None
    was_cut_short: bool = False
    """A runner that we count began, and ended without its report."""
    foreign_code: str | None = None
    """A part of the project that was imported from outside the copy."""
    build: BuildResult = field(default_factory=BuildResult)
    used_git: bool = False

    @property
    def step(self) -> Step:
        return list(self.exit_codes)[-1]

    @property
    def exit_code(self) -> int:
        return self.exit_codes[self.step]

    @property
    def passed(self) -> int:
        return self.counts.passed if self.counts else 0

    @property
    def failures(self) -> tuple[tuple[str, str], ...]:
        return self.counts.failures if self.counts else ()

    @property
    def failing(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.failures)

    def without(self, excused: frozenset[str]) -> "Trial":
        """Return it with no word of the failures ``excused``."""
        if self.counts is None or not excused:
            return self
        failures = tuple(failure for failure in self.failures if failure[0] not in excused)
        return replace(self, counts=replace(self.counts, failures=failures))

    @property
    def skips(self) -> tuple[str, ...]:
        return self.counts.skips if self.counts else ()

    @property
    def has_failed(self) -> bool:
        return bool(self.exit_code or self.failures)
