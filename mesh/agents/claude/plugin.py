"""What the Claude Code plugin needs from the package."""

import os
from dataclasses import astuple
from pathlib import Path

from mesh.agents.claude.hook_entries import Installation, entry
from mesh.agents.claude.payloads import HOOKED
from mesh.agents.claude.settings_file import Json
from mesh.runtime.home import Home
from scanner.files import write_atomically

PLUGIN = "mesh@dialog-mesh"


def plugin_hooks() -> Json:
    """Return the plugin's ``hooks.json``."""
    script = "${CLAUDE_PLUGIN_ROOT}/hooks/forward"
    return {"hooks": {event: [{"hooks": [entry(event, script, [event])]}] for event in HOOKED}}


def is_enabled(settings: Json) -> bool:
    plugins = settings.get("enabledPlugins")
    return isinstance(plugins, dict) and bool(plugins.get(PLUGIN))


def write_link(path: Path) -> None:
    """Tell the plugin's script where we are, one value a line.

    Every session shares the file, so it names the default home: ``MESH_HOME`` overrides that.
    """
    home = Home.locate({name: value for name, value in os.environ.items() if name != "MESH_HOME"})
    write_atomically(path, "".join(f"{value}\n" for value in astuple(Installation.this(home))))
