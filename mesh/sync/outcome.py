"""How the last sync went. Losing this costs one fuller sync."""

import contextlib
import json
from dataclasses import asdict, dataclass, field

from mesh.runtime.home import Home
from mesh.sync.remote import current_remote
from mesh.workspace import Workspace
from scanner.files import write_atomically
from scanner.problems import Problem


@dataclass(slots=True)
class Outcome:
    tips: dict[str, str] = field(default_factory=dict)
    """The commit of each host that we have taken in whole, and our own."""
    digest: str = ""
    """Of what we last pushed."""
    received: int = 0
    pushed: bool = False
    held: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def last_outcome(home: Home) -> Outcome:
    with contextlib.suppress(OSError, ValueError, TypeError, KeyError):
        data = json.loads((home.cache / "sync.json").read_bytes())
        lists = {name: [Problem(**item) for item in data[name]] for name in ("held", "problems")}
        return Outcome(**data | lists)
    return Outcome()


def save_outcome(home: Home, outcome: Outcome) -> None:
    write_atomically(home.cache / "sync.json", json.dumps(asdict(outcome)))


def sync_problems(workspace: Workspace) -> list[Problem]:
    outcome = last_outcome(workspace.home) if current_remote(workspace) else Outcome()
    return outcome.held + outcome.problems
