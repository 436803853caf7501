"""Our hooks, as entries of the client's settings."""

import os
import sys
from dataclasses import dataclass

from mesh import client
from mesh.agents.claude.payloads import HOOKED
from mesh.agents.hook_script import BOOTSTRAP
from mesh.agents.hook_tables import HookTable
from mesh.agents.settings_files import Json
from mesh.runtime.home import Home

MARK = "import mesh_hook"
"""How our hooks are told from the user's. The plugin's script looks for it too."""

HOOKS = HookTable("args", MARK)

# The client reports a missing program at every event, so a shell checks that it is still there.
_IF_PRESENT = '[ -x "$0" ] || exit 0; exec "$0" "$@"'
_WAKE = {"asyncRewake": True, "rewakeMessage": "Dialog Mesh:", "rewakeSummary": "Mail arrived"}


@dataclass(frozen=True, slots=True)
class Installation:
    """What a hook needs to know of us."""

    python: str
    folder: str
    home: str

    @classmethod
    def this(cls, home: Home) -> "Installation":
        return cls(sys.executable, os.path.dirname(client.__file__), str(home.root))

    @classmethod
    def of(cls, hook: Json) -> "Installation | None":
        match hook.get("args"):
            case ["-c", _, str(python), "-I", "-S", "-c", _, str(folder), _, str(home)]:
                return cls(python, folder, home)
        return None


def entry(event: str, command: str, arguments: list[str]) -> Json:
    hook = {"type": "command", "command": command, "args": arguments, "timeout": 10}
    return hook | _WAKE if event == "FileChanged" else hook


def hook_for(home: Home, event: str, python: str | None = None) -> Json:
    ours = Installation.this(home)
    argv = [python or ours.python, "-I", "-S", "-c", BOOTSTRAP, ours.folder, event, ours.home]
    return entry(event, "/bin/sh", ["-c", _IF_PRESENT, *argv])


def wanted_hooks(home: Home, python: str | None = None) -> dict[str, list[Json]]:
    return {event: [hook_for(home, event, python)] for event in HOOKED}
