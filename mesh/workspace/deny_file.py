"""The deny rules as the hook client reads them, so that they hold when no sidecar answers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mesh.runtime.home import Home
from mesh.workspace.view import Workspace
from scanner.files import write_atomically

Rules = dict[str, Any]


def path_of(home: Home) -> str:
    return f"{home.root}/run/deny.json"


def read(home: Home) -> Rules:
    """Return the rules by section. A file that is missing or garbled holds none."""
    try:
        with open(path_of(home), "rb") as file:
            rules = json.load(file)
    except (OSError, ValueError):
        return {}
    return rules if isinstance(rules, dict) else {}


def publish(workspace: Workspace, own_sections: Callable[[], Rules]) -> None:
    """Replace some sections and keep the rest. They are worked out again under the lock."""

    def updated(rules: Rules) -> Rules:
        return {name: section for name, section in (rules | own_sections()).items() if section}

    published = read(workspace.home)
    if updated(published) != published:
        with workspace.lock():
            text = json.dumps(updated(read(workspace.home)))
            write_atomically(Path(path_of(workspace.home)), text)
