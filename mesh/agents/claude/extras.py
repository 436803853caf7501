"""What the person may opt in to: the status line, and rules that spare permission prompts."""

import shlex
from collections.abc import Sequence

from mesh.agents.claude.settings_file import Json
from mesh.runtime.home import Home
from mesh.runtime.launcher import launcher_file

# `mesh claims FILE` and `mesh recall --dir` read any path, so those keep their prompt.
RULES = (
    "Bash(mesh inbox *)",
    "Bash(mesh status *)",
    "Bash(mesh graph *)",
    "Bash(mesh contract list *)",
    "Bash(mesh contract show *)",
    "Bash(mesh claims)",
    "Bash(mesh claims --json)",
    "mcp__plugin_mesh_mesh__inbox",
    "mcp__plugin_mesh_mesh__list_contracts",
    "mcp__plugin_mesh_mesh__recall",
    # With these, a woken agent can answer a request while nobody is at its terminal.
    "Bash(mesh contract accept *)",
    "Bash(mesh contract decline *)",
    "Bash(mesh contract done *)",
    "Bash(mesh send *)",
    "mcp__plugin_mesh_mesh__update_contract",
    "mcp__plugin_mesh_mesh__send",
)
_REFRESH_SECONDS = 5


def statusline_command(home: Home) -> str:
    """The launcher is rewritten as each session starts, so this outlives an upgrade."""
    return shlex.join([str(launcher_file(home)), "statusline"])


def has_our_statusline(settings: Json, home: Home) -> bool:
    line = settings.get("statusLine")
    return isinstance(line, dict) and line.get("command") == statusline_command(home)


def with_statusline(settings: Json, home: Home) -> Json:
    if "statusLine" in settings:
        return settings
    command = statusline_command(home)
    line = {"type": "command", "command": command, "refreshInterval": _REFRESH_SECONDS}
    return settings | {"statusLine": line}


def without_statusline(settings: Json, home: Home) -> Json:
    is_ours = has_our_statusline(settings, home)
    return {key: value for key, value in settings.items() if not (is_ours and key == "statusLine")}


def missing_rules(settings: Json) -> list[str]:
    return [rule for rule in RULES if rule not in _allowed(settings)]


def with_rules(settings: Json, rules: Sequence[str]) -> Json:
    if not rules:
        return settings
    permissions = settings.get("permissions", {}) | {"allow": [*_allowed(settings), *rules]}
    return settings | {"permissions": permissions}


def without_rules(settings: Json, rules: Sequence[str]) -> Json:
    kept = [rule for rule in _allowed(settings) if rule not in rules]
    if kept == _allowed(settings):
        return settings
    permissions = _replaced(settings["permissions"], "allow", kept)
    return _replaced(settings, "permissions", permissions)


def _allowed(settings: Json) -> list[str]:
    return list(settings.get("permissions", {}).get("allow", []))


def _replaced(table: Json, key: str, value: object) -> Json:
    """An empty value takes its key with it."""
    return {k: v for k, v in (table | {key: value}).items() if k != key or value}
