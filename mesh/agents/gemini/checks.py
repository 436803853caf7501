"""Checks of Gemini CLI: its version, and whether it will run our hooks."""

from collections.abc import Iterator
from pathlib import Path

from mesh.agents.gemini.installer import settings_file, wanted_hooks
from mesh.agents.hook_script import examine_hooks, examine_syntax
from mesh.agents.json_paths import dig
from mesh.agents.versions import examine_version
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home

TESTED_VERSION = "0.72.0"


def examine(home: Home, folder: Path) -> Iterator[Finding]:
    file = settings_file(folder)
    if broken := list(examine_syntax([file], "gemini")):
        yield from broken
        return
    yield from examine_hooks(home, file, wanted_hooks(home), "gemini")
    settings = file.read()
    are_all_off = dig(settings, "hooksConfig", "enabled") is False
    if are_all_off or "dialog-mesh" in (dig(settings, "hooksConfig", "disabled") or ()):
        message = f"hooksConfig in {file.path} turns our hooks off"
        yield Finding("gemini", "problem", message, "Turn them on with /hooks in Gemini CLI.")
    if not dig(settings, "mcpServers", "mesh"):
        fix = "Run `mesh install --agent gemini`."
        yield Finding("gemini", "warning", "it has no mesh MCP server", fix)
    yield examine_version("gemini", "gemini", "Gemini CLI", TESTED_VERSION)
