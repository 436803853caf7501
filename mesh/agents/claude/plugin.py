"""What the Claude Code plugin needs from the package."""

import os
from dataclasses import astuple
from pathlib import Path

from mesh.agents.claude.hook_entries import Installation, entry
from mesh.agents.claude.payloads import HOOKED
from mesh.agents.claude.settings_file import project_settings, user_settings
from mesh.agents.hook_script import if_present
from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import locate
from scanner.files import write_atomically

PLUGIN = "mesh@dialog-mesh"


def plugin_hooks() -> Json:
    """Return the plugin's ``hooks.json``."""
    script = '"${CLAUDE_PLUGIN_ROOT}/hooks/forward"'
    hooks = {event: entry(event, if_present(script, event)) for event in HOOKED}
    return {"hooks": {event: [{"hooks": [hook]}] for event, hook in hooks.items()}}


def is_enabled(home: Home) -> bool:
    files = (user_settings(home), *project_settings(locate(Path.cwd())))
    return any(dig(file.read_if_valid(), "enabledPlugins", PLUGIN) for file in files)


def write_link(path: Path) -> None:
    """Tell the plugin's script where we are, one value a line.

    Every session shares the file, so it names the default home: ``MESH_HOME`` overrides that.
    """
    home = Home.locate({name: value for name, value in os.environ.items() if name != "MESH_HOME"})
    write_atomically(path, "".join(f"{value}\n" for value in astuple(Installation.this(home))))
