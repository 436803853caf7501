"""The running sessions: one small file each, which lasts as long as its client does."""

import contextlib
import json
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from mesh.runtime.home import Home
from mesh.runtime.processes import is_alive
from scanner.files import write_atomically
from scanner.proofs import Claim, Comparison

S = TypeVar("S", bound=Struct)


class Wakes(Struct):
    times: list[float] = []
    announced: list[str] = []
    """The notices that the last wake or briefing was about."""

    def in_last_hour(self, now: datetime) -> list[float]:
        return [at for at in self.times if abs(now.timestamp() - at) < 3600]


class WaitingFor(StrEnum):
    PERMISSION = "permission"
    QUESTION = "question"
    WAKE_LIMIT = "wake_limit"
    API_ERROR = "api_error"


class Waiting(Struct, frozen=True):
    reason: WaitingFor
    since: float
    words: str
    subagent: str | None = None


class Launch(Struct, frozen=True):
    """A check that runs in the background."""

    command: str
    cwd: str
    output: str
    tree: str | None


class StopGate(Struct):
    questioned: str = ""
    """The prompt whose answer was last sent back."""
    launches: dict[str, Launch] = {}
    unbacked: list[Claim] = []
    """What that answer claimed."""
    comparisons: list[Comparison] = []
    """Those of its last answer, until they are handed to the verifier."""
    kept: str = ""
    """A hash of the claims that were last kept as a note."""
    reporters: list[str] = []
    """The subagents and tasks that have been sent back."""


class SharedCheckout(Struct):
    has_worked: bool = False
    warned: str = ""
    """A hash of the last command that was stopped, and of the files that it put at risk."""
    at_risk: list[str] = []


class Session(Struct, kw_only=True):
    """An agent's process. Its ``id`` changes on ``/clear``; its pid and start time don't.

    The fields after ``busy`` are what each feature remembers between events. Losing them costs a
    repeat at worst.
    """

    pid: int
    started: float
    dialog: str
    suffix: str = ""
    """Sets it apart from the other sessions of a process that is shared."""
    id: str = ""
    began: float = 0.0
    agent: str = "claude"
    attended: bool = False
    busy: bool = False
    tools: dict[str, str] = {}
    """Its ``PATH`` and ``VIRTUAL_ENV``, with which its claims are re-run."""
    agent_folders: dict[str, str] = {}
    is_sandboxed: bool = False
    is_teammate: bool = False
    terminals: list[tuple[int, float]] = []
    """Where its process is a daemon: the pid and start time of what may be showing it."""
    carried: str = ""
    """A briefing that its agent couldn't take before a tool call, and gets after it."""
    waiting: Waiting | None = None
    last_words: str = ""
    stopped_at: float = 0.0
    heard_at: float = 0.0
    """When it last fired a hook, to the minute, so that not every hook rewrites its file."""
    is_delegating: bool = False
    """Its latest tool call was a subagent's, so its own model won't see what that prints."""
    wakes: Wakes = field(default_factory=Wakes)
    stop_gate: StopGate = field(default_factory=StopGate)
    shared_checkout: SharedCheckout = field(default_factory=SharedCheckout)
    has_new_changes: bool = False
    start_tried: str = ""
    """The dialog and the id for which we have tried to keep the files that it began with."""
    guards: dict[str, Any] | None = None
    """What ``.mesh.toml`` said about guards before its latest tool call."""
    has_stopped: bool = True
    """A turn has ended since the person last typed."""
    verdicts_seen: int = 0
    """How many verdicts the journal held at its last briefing."""
    extensions: dict[str, Any] = {}
    """What each extension remembers, by its name."""

    def state_of(self, extension: str, initial: S) -> S:
        """Return what an extension remembers. Changes to it are saved with the session."""
        state = msgspec.convert(self.extensions.get(extension, initial), type(initial))
        self.extensions[extension] = state
        return state

    @property
    def client(self) -> str:
        """The name under which its files are kept."""
        return f"{self.pid}-{self.suffix}" if self.suffix else str(self.pid)

    def bell(self, home: Home) -> Path:
        """The file that the client watches for us."""
        return home.run / f"bell-{self.client}"

    def disturbance(self, home: Home) -> Path:
        """The file in which another session says what it did to this one's files."""
        return home.run / f"disturbance-{self.client}"

    def to_json(self) -> str:
        return json.dumps(msgspec.to_builtins(self))

    def save(self, home: Home) -> None:
        write_atomically(_file(home, self.client), self.to_json())


def pid_of(client: str) -> int:
    return int(client.partition("-")[0])


def read_session(home: Home, client: str) -> Session | None:
    """Return it as it was last saved, whether or not its client lives."""
    with contextlib.suppress(OSError, ValueError, TypeError):
        return msgspec.convert(json.loads(_file(home, client).read_bytes()), Session)
    return None


def find_session(home: Home, client: str) -> Session | None:
    session = read_session(home, client)
    return session if session and is_alive(session.pid, session.started) else None


def live_sessions(home: Home) -> list[Session]:
    return [session for client in _clients(home) if (session := find_session(home, client))]


def clear_dead_sessions(home: Home) -> list[Session]:
    """Return those that were cleared."""
    dead = {
        name: read_session(home, name) for name in _clients(home) if not find_session(home, name)
    }
    for client in dead:
        clear_session(home, client)
    return list(filter(None, dead.values()))


def clear_session(home: Home, client: str) -> None:
    for name in (
        f"session-{client}.json",
        f"bell-{client}",
        f"disturbance-{client}",
        f"status-{client}",
        f"sidecar-{client}.sock",
        f"sidecar-{client}.lock",
    ):
        with contextlib.suppress(OSError):
            (home.run / name).unlink()


def _clients(home: Home) -> list[str]:
    return [path.stem.removeprefix("session-") for path in home.run.glob("session-[0-9]*.json")]


def _file(home: Home, client: str) -> Path:
    return home.run / f"session-{client}.json"
