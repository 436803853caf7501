"""The running sessions: one small file each, which lasts as long as its client does."""

import contextlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from mesh.runtime.home import Home
from mesh.runtime.processes import is_alive
from scanner.files import write_atomically


@dataclass(slots=True)
class Session:
    """A client process. Its ``id`` changes on ``/clear``; its pid and start time don't."""

    pid: int
    started: float
    dialog: str
    id: str = ""
    attended: bool = False
    busy: bool = False
    scratch: dict[str, Any] = field(default_factory=dict)
    """What hooks remember between events, as JSON. Losing it costs a repeat at worst."""

    def bell(self, home: Home) -> Path:
        """The file that the client watches for us."""
        return home.run / f"bell-{self.pid}"

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    def save(self, home: Home) -> None:
        write_atomically(_file(home, self.pid), self.to_json())


def find_session(home: Home, pid: int) -> Session | None:
    with contextlib.suppress(OSError, ValueError, TypeError):
        session = msgspec.convert(json.loads(_file(home, pid).read_bytes()), Session)
        if is_alive(session.pid, session.started):
            return session
    return None


def live_sessions(home: Home) -> list[Session]:
    return [session for pid in _pids(home) if (session := find_session(home, pid))]


def clear_dead_sessions(home: Home) -> None:
    for pid in _pids(home):
        if not find_session(home, pid):
            clear_session(home, pid)


def clear_session(home: Home, pid: int) -> None:
    for name in (
        f"session-{pid}.json",
        f"bell-{pid}",
        f"status-{pid}",
        f"sidecar-{pid}.sock",
        f"sidecar-{pid}.lock",
    ):
        with contextlib.suppress(OSError):
            (home.run / name).unlink()


def _pids(home: Home) -> list[int]:
    return [
        int(path.stem.removeprefix("session-")) for path in home.run.glob("session-*[0-9].json")
    ]


def _file(home: Home, pid: int) -> Path:
    return home.run / f"session-{pid}.json"
