"""The shape of an agent's headless client: how a worker's turn is started, and what it prints."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from mesh.runtime.home import Home


class Sign(Enum):
    CONVERSATION = auto()
    """The id by which it is resumed."""
    PROGRESS = auto()
    REFUSAL = auto()
    """Its permissions didn't allow a call."""
    API_TROUBLE = auto()
    """A request to its model failed, and it is trying again."""
    API_ERROR = auto()
    """The turn has ended on that."""


class Heard(NamedTuple):
    sign: Sign
    text: str = ""


class Headless(ABC):
    """One turn. The client's own permissions stay on, and allow only what is named here."""

    can_commit = True
    """Its sandbox lets it write to the repository."""

    @abstractmethod
    def command(
        self, home: Home, prompt: str, conversation: str | None, allowed: Sequence[str]
    ) -> list[str]:
        """Let it edit its folder, and run the commands that begin with any of ``allowed``."""

    @abstractmethod
    def read_event(self, event: Mapping[str, object]) -> Iterator[Heard]:
        """Read one line of the JSON that it prints."""

    def read_text(self, line: str) -> Iterator[Heard]:
        """Read any other line."""
        return iter(())
