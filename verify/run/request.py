"""What is asked of a run, and where it happens."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from scanner.settings import Limits
from verify.run.copy.overlay import Replacement
from verify.settings import VerifySettings


class Consent(IntEnum):
    """What the person has asked for just now. It matters only where nothing can be confined."""

    NONE = 0
    TO_CLAIMS = 1
    """To verify claims, whose commands somebody else wrote."""
    TO_COMMAND = 2
    TO_EXPERIMENTS = 3


@dataclass(frozen=True, slots=True)
class Experiment:
    """One trial that is only about tests. Linters are passed over."""

    tests: frozenset[str] = frozenset()
    """Those that are wanted, if not all. A runner that can't choose them runs more."""
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    checkout: Path
    command: str
    cwd: str | None = None
    commit: str | None = None
    coverage: bool = False
    exclude: tuple[Path, ...] = ()
    """Notes, or folders of them, to leave out of the tree and the copy."""
    claimed: int | None = None
    """How many tests are said to pass. A run that falls short is looked into."""
    seen_passing: frozenset[str] = frozenset()
    """The trees on which the author's session was seen passing this command."""
    overlay: tuple[Replacement, ...] = ()
    once: bool = False
    """A failure isn't looked into."""
    excused: frozenset[str] = frozenset()
    """The tests that are known to fail, and so aren't looked into."""
    experiment: Experiment | None = None
    label: str = "running"
    """What to tell whoever waits."""
    for_sandboxed_agent: bool = False
    """Running it unconfined would be a way out of that agent's sandbox."""
    consent: Consent = Consent.NONE

    @property
    def is_of_own_files(self) -> bool:
        """Whether it runs the checkout's files as they are."""
        return not (self.overlay or self.commit or self.experiment)


@dataclass(frozen=True, slots=True)
class RunConfig:
    """Where runs happen, and under which settings."""

    settings: VerifySettings
    limits: Limits
    environ: Mapping[str, str]
    cache: Path
    """For hashes, and for what diagnoses have found."""
    scratch: Path
    """For the copies, which are kept between runs."""
    release: str = ""
    """Our version. A later one may have mended how runs are made or read, so it reuses none."""
    private: tuple[Path, ...] = ()
    """Folders that the sandbox must hide, such as our state."""
    is_sessions_environ: bool = True
    """``environ`` is that of someone who works in the project."""
