"""The shape that each agent's package fills in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import Literal, NamedTuple

from mesh.agents.headless import Headless
from mesh.events import Event, Origin, Reply
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from mesh.runtime.sessions import Session
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput

Extension = Literal["skill", "agent", "plan"]


ANSWERING_COMMANDS = (
    "mesh inbox",
    "mesh status",
    "mesh graph",
    "mesh contract list",
    "mesh contract show",
    "mesh contract accept",
    "mesh contract decline",
    "mesh contract done",
    "mesh contract dispute",
    "mesh send",
)
"""With these allowed, a woken agent can answer a request while nobody is at its terminal."""
LEADING_COMMANDS = (
    *(f"mesh contract {verb}" for verb in ("new", "amend", "approve", "reopen", "reassign")),
    *("mesh contract extend", "mesh contract cancel", "mesh prove", "mesh conflicts"),
    *("mesh land", "mesh log", "mesh report"),
)
"""With these too, it can hand a job out and see it through. Landing still takes a grant."""
WORKER_TOOLS = ("inbox", "list_contracts", "recall", "update_contract", "send", "prove")
LEADING_TOOLS = ("open_contract", "conflicts", "land", "log", "report")
PERMISSIONS_QUESTION = "Let {title} send mail, and open and answer contracts, without a prompt?"
FOREIGN_SERVER = (
    "{title} has an MCP server of yours called mesh, so ours wasn't added. Unless that one runs "
    "`mesh mcp`, rename it and install again."
)


class Waking(Enum):
    """How an idle session is made to start a turn."""

    BY_BELL = auto()
    """It watches a file for us, and fires a hook when that changes."""
    BY_COMMAND = auto()
    NEVER = auto()


class Extras(NamedTuple):
    """What the person may opt in to. Each is named after its flag of ``mesh install``."""

    statusline: bool = False
    permissions: bool = False
    sandbox: bool = False


class Agent(ABC):
    name: str
    """As ``--agent`` spells it. Its program has this name too."""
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
    waking: Waking = Waking.BY_BELL
    hears_before_tools: bool = True
    """What a hook says before a tool call reaches the model."""
    advice: str = ""
    """What its sessions are told at their start, beside what all are told."""
    extras: tuple[str, ...] = ()
    """The `Extras` that it has a use for."""
    first_step: str = ""
    """What the person must still do after ``mesh install``."""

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
    def inspect(self, home: Home, session: Session, origin: Origin, place: Place) -> None:
        """Fill in what no payload says of a session, such as whether it is sandboxed."""

    @abstractmethod
    def settings_path(self, home: Home) -> Path:
        """The file that holds our hooks."""

    @abstractmethod
    def is_installed(self, home: Home) -> bool: ...

    @abstractmethod
    def install(self, home: Home, extras: Extras) -> bool:
        """Say whether anything changed."""

    @abstractmethod
    def uninstall(self, home: Home) -> bool:
        """Say whether anything changed."""

    @abstractmethod
    def start_hook(self, home: Home) -> list[str] | None:
        """Return the installed command that it runs as a session starts."""

    @abstractmethod
    def examine(self, home: Home) -> Iterator[Finding]:
        """Check that it will run our hooks."""

    @abstractmethod
    def start_command(self, prompt: str, is_headless: bool) -> list[str]:
        """Return the command that starts a session with ``prompt``."""

    def headless(self, home: Home) -> Headless:
        """Return its client, for one turn of a worker."""
        raise BadInput(f"can't start: {self.title} can't be run as a worker")

    def start_payload(self, session: str, cwd: Path) -> Mapping[str, object]:
        """Return what it sends as a session starts, for ``mesh doctor`` to fire a hook with."""
        return {"session_id": session, "hook_event_name": "SessionStart", "cwd": str(cwd)}

    def repair(self, home: Home) -> None:
        """Rewrite what an earlier release installed, where it isn't safe to leave."""
        return

    def server_path(self, home: Home) -> Path | None:
        """The file that holds our MCP server, if `install` could add it to one."""
        return None

    def offers(self, home: Home) -> dict[str, str]:
        """Return the `Extras` that would change something, each with its question."""
        return {}

    def doubts(self, home: Home, extras: Extras) -> list[str]:
        """Say what couldn't be installed."""
        return []

    def own_variables(self, pid: int, environ: Mapping[str, str]) -> Mapping[str, str]:
        """Return those of a hook's variables that can be taken as its session's."""
        return environ

    def wake_command(self, home: Home, session: Session) -> list[str] | None:
        """Return the command that starts a turn, if the session can still be seen."""
        return None

    def memory_of_project(self, home: Home, project: str) -> list[str]:
        """Return its own memory folders for one project, beside the one that our notes go to."""
        return []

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
