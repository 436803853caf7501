"""Our hooks, as entries of the client's settings.

Each is one line of shell. Older clients, and other programs that read the file, ignore ``args``,
so nothing may depend on it.
"""

import os
import shlex
import sys
from dataclasses import dataclass

from mesh import client
from mesh.agents.claude.payloads import HOOKED
from mesh.agents.hook_script import BOOTSTRAP, if_present
from mesh.agents.hook_tables import HookTable
from mesh.agents.settings_files import Json
from mesh.runtime.home import Home

MARK = "import mesh_hook"
"""How our hooks are told from the user's. The plugin's script looks for it too."""

HOOKS = HookTable(MARK)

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
        try:
            words = hook.get("args") or shlex.split(str(hook.get("command")))
        except ValueError:
            return None
        match words:
            case [*_, str(python), "-I", "-S", "-c", _, str(folder), _, str(home)]:
                return cls(python, folder, home)
        return None

    def command(self, event: str) -> str:
        arguments = ["-I", "-S", "-c", BOOTSTRAP, self.folder, event, self.home]
        return if_present(shlex.quote(self.python), *arguments)


def entry(event: str, command: str) -> Json:
    hook = {"type": "command", "command": command, "timeout": 10}
    return hook | _WAKE if event == "FileChanged" else hook


def wanted_hooks(installation: Installation) -> dict[str, list[Json]]:
    return {event: [entry(event, installation.command(event))] for event in HOOKED}
