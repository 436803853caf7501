"""Put our hooks into Codex's ``hooks.json`` and our MCP server into its ``config.toml``."""

from pathlib import Path

from mesh.agents.codex.config_file import ConfigFile
from mesh.agents.codex.hook_trust import without_trust_in_ours
from mesh.agents.codex.payloads import HOOKED, TAKES_CONTEXT
from mesh.agents.hook_script import HOOKS, hook_line, mcp_server, write_scripts
from mesh.agents.hook_tables import Hooks
from mesh.agents.json_paths import dig, text_at
from mesh.agents.settings_files import Json, SettingsFile, replaced
from mesh.runtime.home import Home
from mesh.runtime.launcher import launcher_file

_SECONDS = 10
_MOST_SECONDS = {"SessionEnd": 3, "Interrupt": 3}
_CONTEXT_TOKENS = 10_000
_START_SECONDS = 30
_CHECK_SECONDS = 1800


def hooks_file(folder: Path) -> SettingsFile:
    return SettingsFile(folder / "hooks.json")


def config_file(folder: Path) -> ConfigFile:
    return ConfigFile(folder / "config.toml")


def wanted_hooks(home: Home) -> Hooks:
    return {event: [_hook(home, event)] for event in HOOKED}


def is_installed(folder: Path) -> bool:
    return HOOKS.are_in(hooks_file(folder))


def install(home: Home, folder: Path) -> bool:
    hooks, config = hooks_file(folder), config_file(folder)
    # Change neither unless both can be changed.
    hooks.read()
    wanted = wanted_hooks(home)
    changes = (
        config.add(lambda settings: _with_server(settings, home), _without_server),
        hooks.add(lambda settings: HOOKS.with_ours(settings, wanted), HOOKS.without_ours),
    )
    write_scripts(home)
    return any(changes)


def uninstall(folder: Path) -> bool:
    hooks, config = hooks_file(folder), config_file(folder)
    installed = hooks.read()

    def without_ours(settings: Json) -> Json:
        return without_trust_in_ours(_without_server(settings), hooks.path, installed)

    changes = (config.remove(without_ours), hooks.remove(HOOKS.without_ours))
    return any(changes)


def has_foreign_server(folder: Path) -> bool:
    server = dig(config_file(folder).read_if_valid(), "mcp_servers", "mesh")
    return server is not None and not _is_our_server(server)


def _hook(home: Home, event: str) -> Json:
    hook: Json = {"type": "command", "command": hook_line(home, "codex", event)}
    hook["timeout"] = _MOST_SECONDS.get(event, _SECONDS)
    if event in TAKES_CONTEXT:
        hook["additionalContextLimit"] = _CONTEXT_TOKENS
    return hook


def _with_server(settings: Json, home: Home) -> Json:
    """Add our MCP server to the settings.

    A server called mesh that the user set up stays theirs.
    """
    servers = settings.get("mcp_servers", {})
    if "mesh" in servers and not _is_our_server(servers["mesh"]):
        return settings
    waits = {"startup_timeout_sec": _START_SECONDS, "tool_timeout_sec": _CHECK_SECONDS}
    server = waits | servers.get("mesh", {}) | mcp_server(home)
    return settings | {"mcp_servers": servers | {"mesh": server}}


def _without_server(settings: Json) -> Json:
    servers = settings.get("mcp_servers", {})
    if not _is_our_server(servers.get("mesh")):
        return settings
    return replaced(settings, "mcp_servers", replaced(servers, "mesh", None))


def _is_our_server(server: object) -> bool:
    """Say whether we added this MCP server.

    Ours runs the launcher of the home that it names, which may since have moved.
    """
    home = Home(Path(text_at(server, "env", "MESH_HOME")))
    return home.root.is_absolute() and text_at(server, "command") == str(launcher_file(home))
