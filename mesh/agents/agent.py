"""The shape that each agent's package fills in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from mesh.events import Event, Reply
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home

Extension = Literal["skill", "agent", "plan"]


class Agent(ABC):
    name: str
    """As ``--agent`` spells it."""
    title: str
    session_variables: tuple[str, ...]
    """A command that has any of these was started inside a session."""
    pid_variable: str | None = None
    session_id_variable: str | None = None
    notes_in_checkout: tuple[str, ...] = ()
    not_in_tree: tuple[str, ...] = ()
    """Other paths of its own in a checkout, whose changes are no change to the project."""
    instruction_files: str = ""
    """A pattern for the paths in a checkout that it loads as instructions."""

    @abstractmethod
    def config_folder(self, home: Home) -> Path:
        """Where it keeps its settings and credentials."""

    @abstractmethod
    def read_event(self, payload: Mapping[str, object], environ: Mapping[str, str]) -> Event | None:
        """Return None for a payload that is none of our business."""

    @abstractmethod
    def spell_reply(self, payload: Mapping[str, object], reply: Reply) -> tuple[int, str]:
        """Return the hook's exit status and what it prints."""

    @abstractmethod
    def examine(self, home: Home) -> Iterator[Finding]:
        """Check that it will run our hooks."""

    @abstractmethod
    def start_command(self, prompt: str, is_headless: bool) -> list[str]:
        """Return the command that starts a session with ``prompt``."""

    def memory_folders(self, home: Home) -> list[Path]:
        """Where it may keep notes, of all projects."""
        return []

    def landmarks(self, home: Home) -> list[Path]:
        """The folders whose time changes when a memory folder appears or goes."""
        return []

    def own_instructions(self, home: Home, checkout: str) -> list[str]:
        """The instruction files that git wouldn't list."""
        return []

    def extensions(self, home: Home, roots: list[str]) -> Iterator[tuple[str, Extension]]:
        """Yield the skills, subagents and plans that apply in the checkouts ``roots``."""
        return iter(())

    def shared_plans(self, home: Home) -> Iterator[str]:
        """Yield the plans that it keeps for all projects in one place."""
        return iter(())

    def chats(self, home: Home, checkout: str) -> list[Path]:
        """Return the transcripts of a checkout's sessions, each named after its session."""
        return []

    def messages(self, chat: Path) -> Iterator[tuple[bool, str]]:
        """Yield what was said in a transcript, and whether the person said it."""
        return iter(())
