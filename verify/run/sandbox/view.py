"""What a confined program can see, and the shape of a system's sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True, slots=True)
class View:
    """What isn't named here can't be read, written or connected to."""

    room: Path
    """The one folder that it can write in."""
    shown: tuple[Path, ...]
    """The folders that it can read."""
    hidden: tuple[Path, ...] = ()
    """What it can't read within those."""
    stand_ins: Mapping[Path, Path] = field(default_factory=dict)
    """For places such as the home folder, the folder in the room that it gets instead."""
    home: Path = Path("/nonexistent")
    unset: tuple[str, ...] = ()
    """The variables that would lead it to places that it can't write in."""
    network: bool = False


class Sandbox(Protocol):
    @property
    def name(self) -> str: ...

    def prepare(self, view: View) -> None:
        """Set up the room, before anything has run in it."""

    def variables(self, view: View) -> dict[str, str]:
        """Return the variables that lead a program to its stand-in folders."""

    def around(self, view: View, argv: list[str]) -> list[str]:
        """Return the command that runs ``argv`` confined."""


class NoSandbox(Exception):
    """No sandbox works here. The message says why, and ``fix`` what to do."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.fix = fix
