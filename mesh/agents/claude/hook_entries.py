"""Our hooks, as entries of the client's settings."""

import os
import sys
from dataclasses import dataclass

from mesh import client
from mesh.agents.claude.payloads import HOOKED
from mesh.agents.claude.settings_file import Json
from mesh.runtime.home import Home

MARK = "import mesh_hook"
"""How our hooks are told from the user's. The plugin's script looks for it too."""

# `python missing.py` exits 2, which blocks the user. A failed import here exits 0.
# An upgrade to a newer Python moves the package, and `site` then finds it again.
_BOOTSTRAP = """\
import sys
sys.path.append(sys.argv[1])
try: import mesh_hook
except Exception:
    try: import site; site.main(); from mesh.client import mesh_hook
    except Exception: sys.exit()
mesh_hook.main(*sys.argv[2:])"""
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
    argv = [python or ours.python, "-I", "-S", "-c", _BOOTSTRAP, ours.folder, event, ours.home]
    return entry(event, "/bin/sh", ["-c", _IF_PRESENT, *argv])


def wanted_hooks(home: Home, python: str | None = None) -> dict[str, list[Json]]:
    return {event: [hook_for(home, event, python)] for event in HOOKED}


def installed_hooks(settings: Json) -> dict[str, list[Json]]:
    found = {
        event: [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
        for event, groups in settings.get("hooks", {}).items()
    }
    return {event: hooks for event, hooks in found.items() if hooks}


def with_hooks(settings: Json, home: Home) -> Json:
    if installed_hooks(settings) == wanted_hooks(home):
        return settings
    events = dict(without_hooks(settings).get("hooks", {}))
    for event, hooks in wanted_hooks(home).items():
        events[event] = [*events.get(event, []), {"hooks": hooks}]
    return settings | {"hooks": events}


def without_hooks(settings: Json) -> Json:
    """Return a copy less our hooks, and less the groups and events that held only them."""
    if not installed_hooks(settings):
        return settings
    events = {}
    for event, groups in settings["hooks"].items():
        kept = [
            group | {"hooks": rest} if rest else group
            for group in groups
            if (rest := [hook for hook in group.get("hooks", []) if not _is_ours(hook)])
            or not group.get("hooks")
        ]
        if kept or not groups:
            events[event] = kept
    return {k: v for k, v in (settings | {"hooks": events}).items() if k != "hooks" or v}


def _is_ours(hook: Json) -> bool:
    return MARK in str(hook.get("args"))
