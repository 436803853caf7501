"""What happens in a session, and our reply. These are the same for every agent."""

from collections.abc import Mapping
from enum import Enum, auto

from msgspec import Struct


class Origin(Struct, frozen=True, kw_only=True):
    """The session that an event comes from."""

    agent: str
    session: str
    prompt: str = ""
    """The id of the prompt that is being answered, if the agent gives one."""
    cwd: str = ""
    launch_folder: str = ""
    subagent: str | None = None
    is_attended: bool = False
    """A person is at its terminal."""
    transcript: str = ""
    env_file: str | None = None
    """A script to which we may add variables for the agent's commands."""
    environ: Mapping[str, str] = {}
    """The few variables that the hook client passes on."""


class Tool(Enum):
    """What a tool does, as far as we care."""

    SHELL = auto()
    EDIT = auto()
    READ = auto()
    LOOK = auto()
    """It searches or lists, and changes nothing."""
    ASK = auto()
    """It puts a question to the person."""
    FETCH = auto()
    WEB_SEARCH = auto()
    OUTSIDE = auto()
    """It belongs to an MCP server that isn't ours."""
    PRESENT_PLAN = auto()
    CHANGE_WORKTREE = auto()
    OTHER = auto()


class ToolCall(Struct, frozen=True, kw_only=True):
    tool: Tool
    name: str = ""
    question: str = ""
    command: str = ""
    files: tuple[str, ...] = ()
    """The paths that it names outright."""
    new_text: str = ""
    """What an edit puts into its file."""
    plan: str = ""
    plan_file: str = ""
    arguments: object = None
    """All of them, as JSON, for those who look for copied text."""

    @property
    def edited(self) -> tuple[str, ...]:
        return self.files if self.tool is Tool.EDIT else ()


class ToolResult(Struct, frozen=True, kw_only=True):
    succeeded: bool
    was_interrupted: bool = False
    output: str = ""
    """What a command printed. If it was long, this may be only its start."""
    output_file: str = ""
    """Where all of it is, or will be."""
    task: str = ""
    """The id under which a command goes on in the background. Then there is no result yet."""
    seconds: float = 0.0
    content: object = None
    """The whole answer, as JSON."""


class Event(Struct, frozen=True):
    origin: Origin


class SessionStarted(Event, frozen=True):
    is_resumed: bool = False
    is_compacted: bool = False


class FinishedTask(Struct, frozen=True):
    id: str
    succeeded: bool


class Prompted(Event, frozen=True):
    text: str
    is_typed: bool
    """The person typed it. Wakes and finished jobs come as prompts too."""
    finished: FinishedTask | None = None


class ToolRequested(Event, frozen=True):
    call: ToolCall


class PermissionAsked(Event, frozen=True):
    call: ToolCall


class ToolFinished(Event, frozen=True):
    call: ToolCall
    result: ToolResult


class Stopping(Event, frozen=True):
    """The agent wants to end its turn. Any notice sends it back."""

    message: str
    was_sent_back: bool = False
    scheduled: tuple[str, ...] = ()
    """The prompts that the agent has scheduled for itself."""


class TurnFailed(Event, frozen=True):
    """An error of its model's API, such as a usage limit, has ended the turn."""

    cause: str


class WorkReported(Event, frozen=True):
    """A subagent or teammate wants to stop, or a task is marked done. Any notice sends it back."""

    message: str
    task: str = ""


class SubagentStarted(Event, frozen=True):
    pass


class SessionEnded(Event, frozen=True):
    """Only an agent whose process outlives its sessions needs this."""


class Interrupted(Event, frozen=True):
    pass


class FolderChanged(Event, frozen=True):
    pass


class FileChanged(Event, frozen=True):
    """A file that we asked the agent to watch."""

    path: str


class Compacted(Event, frozen=True):
    summary: str


class InstructionsLoaded(Event, frozen=True):
    path: str
    kind: str = ""
    why: str = ""


class Decision(Struct, frozen=True):
    """Stops a tool call, for good or until the person agrees."""

    reason: str
    may_ask: bool = False

    def as_denial(self) -> str:
        """Return the reason, for an agent whose hooks can't put a question to the person."""
        return f"{self.reason} Ask the user to do it." if self.may_ask else self.reason


class Remark(Struct, frozen=True):
    """A line for the person alone. Unlike a notice, it sends no turn back."""

    text: str


class Wake(Struct, frozen=True):
    """Starts a turn in an idle session."""

    text: str


class Watch(Struct, frozen=True):
    """Has the agent tell us when this file changes."""

    path: str


class Reply(Struct, frozen=True, kw_only=True):
    briefing: str = ""
    for_person: str = ""
    decision: Decision | None = None
    wake: Wake | None = None
    watches: tuple[Watch, ...] = ()
