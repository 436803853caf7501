"""What is asked of a landing, and what comes of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum

from mesh.verifier.asker import Asker
from scanner.contracts.model import Contract


@dataclass(frozen=True, slots=True)
class Options:
    onto: str | None = None
    check: str | None = None
    approve: bool = False
    """The person accepts whatever holds it."""
    as_pull_request: bool = False
    branch: str | None = None
    """The branch to land, if it is no worktree's."""
    describe: Callable[[Sequence[Contract], str], str] = lambda _, shown: shown
    """Return the text of a pull request, given its contracts and what was shown."""
    is_attended: bool = False
    """The person typed it."""
    by: str | None = None
    """The dialog whose agent asked for it."""
    asker: Asker = field(default_factory=Asker)


class Result(Enum):
    """How a landing ended. The value is its exit status."""

    LANDED = 0
    FAILED = 1
    REFUSED = 2
    UNPROVEN = 3


@dataclass(frozen=True, slots=True)
class Landing:
    dialog: str
    result: Result
    reason: str
    commit: str | None = None
    output: str = ""
    contracts: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    is_pushed: bool = False
    """``commit`` went to the remote for a pull request, and no branch of ours has moved."""
    pull_request: str | None = None

    def as_json(self) -> dict[str, object]:
        return {
            "landed": self.result is Result.LANDED and not self.is_pushed,
            "pushed": self.is_pushed,
            "pull_request": self.pull_request,
            "commit": self.commit,
            "reason": self.reason,
            "dialog": self.dialog,
            "contracts": self.contracts,
            "warnings": self.warnings,
        }


class NotLanded(Exception):
    """Ends a landing. ``is_for_agent`` says that the worktree's own agent can put it right."""

    def __init__(
        self, result: Result, reason: str, output: str = "", *, is_for_agent: bool = False
    ) -> None:
        super().__init__(reason)
        self.result = result
        self.output = output
        self.is_for_agent = is_for_agent or result is Result.FAILED
