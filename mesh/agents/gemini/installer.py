"""Put our hooks and our MCP server into Gemini CLI's settings."""

import contextlib
import json
from collections.abc import Sequence
from pathlib import Path

from mesh.agents.agent import ANSWERING_COMMANDS, LEADING_COMMANDS, LEADING_TOOLS, WORKER_TOOLS
from mesh.agents.gemini.payloads import HOOKED
from mesh.agents.gemini.settings_file import CommentedFile
from mesh.agents.hook_script import HOOKS, hook_line, mcp_server, write_scripts
from mesh.agents.hook_tables import Hooks
from mesh.agents.json_paths import dig
from mesh.agents.settings_files import Json, replaced
from mesh.runtime.home import Home
from scanner.files import write_atomically

_MILLISECONDS = 10_000
_SERVER = "Dialog Mesh"
_PRIORITY = 100


def policy_for(commands: Sequence[str], tools: Sequence[str], priority: int) -> str:
    rules = (
        f'toolName = "run_shell_command"\ncommandPrefix = {json.dumps(commands)}',
        f'mcpName = "mesh"\ntoolName = {json.dumps(tools)}',
    )
    return "\n".join(
        f'[[rule]]\n{rule}\ndecision = "allow"\npriority = {priority}\n' for rule in rules
    )


def settings_file(folder: Path) -> CommentedFile:
    return CommentedFile(folder / "settings.json")


def wanted_hooks(home: Home) -> Hooks:
    hook = {"name": "dialog-mesh", "type": "command", "timeout": _MILLISECONDS}
    return {event: [hook | {"command": hook_line(home, "gemini", event)}] for event in HOOKED}


def is_installed(folder: Path) -> bool:
    return HOOKS.are_in(settings_file(folder))


def install(home: Home, folder: Path, permissions: bool) -> bool:
    write_scripts(home)
    changed = settings_file(folder).add(lambda settings: _with_ours(settings, home), _without_ours)
    rules = policy_for(
        (*ANSWERING_COMMANDS, *LEADING_COMMANDS), (*WORKER_TOOLS, *LEADING_TOOLS), _PRIORITY
    )
    policy = f"# Written by `mesh install --permissions`, and removed by `mesh uninstall`.\n{rules}"
    file = policy_file(folder)
    if permissions and not (file.exists() and file.read_text(encoding="utf-8") == policy):
        write_atomically(file, policy)
        return True
    return changed


def uninstall(folder: Path) -> bool:
    policy = policy_file(folder)
    had_policy = policy.exists()
    if had_policy:
        policy.unlink()
        with contextlib.suppress(OSError):
            policy.parent.rmdir()
    return settings_file(folder).remove(_without_ours) or had_policy


def has_foreign_server(folder: Path) -> bool:
    settings = settings_file(folder).read_if_valid()
    return "mesh" in settings.get("mcpServers", {}) and not _has_our_server(settings)


def policy_file(folder: Path) -> Path:
    return folder / "policies" / "dialog-mesh.toml"


def _with_ours(settings: Json, home: Home) -> Json:
    """Add our hooks and MCP server to the settings.

    A server called mesh that the user set up stays theirs.
    """
    settings = HOOKS.with_ours(settings, wanted_hooks(home))
    servers = settings.get("mcpServers", {})
    if "mesh" in servers and not _has_our_server(settings):
        return settings
    server = servers.get("mesh", {}) | mcp_server(home) | {"description": _SERVER}
    return settings | {"mcpServers": servers | {"mesh": server}}


def _without_ours(settings: Json) -> Json:
    if _has_our_server(settings):
        settings = replaced(settings, "mcpServers", replaced(settings["mcpServers"], "mesh", None))
    return HOOKS.without_ours(settings)


def _has_our_server(settings: Json) -> bool:
    return bool(dig(settings, "mcpServers", "mesh", "description") == _SERVER)
