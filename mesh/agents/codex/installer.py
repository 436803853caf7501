"""Put our hooks into Codex's ``hooks.json`` and our MCP server into its ``config.toml``."""

import re
from pathlib import Path

from mesh.agents.codex.config_file import ConfigFile
from mesh.agents.codex.payloads import HOOKED, TAKES_CONTEXT
from mesh.agents.hook_script import HOOKS, hook_line, mcp_server, write_scripts
from mesh.agents.hook_tables import Hooks
from mesh.agents.settings_files import Json, SettingsFile, replaced
from mesh.runtime.home import Home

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
    return bool(HOOKS.installed(hooks_file(folder).read_if_valid()))


def install(home: Home, folder: Path) -> bool:
    hooks, config = hooks_file(folder), config_file(folder)
    # Change neither unless both can be read.
    hooks.read()
    config.read()
    write_scripts(home)
    wanted = wanted_hooks(home)
    changes = (
        hooks.add(lambda settings: HOOKS.with_ours(settings, wanted), HOOKS.without_ours),
        config.add(lambda settings: _with_server(settings, home), _without_server),
    )
    return any(changes)


def uninstall(folder: Path) -> bool:
    hooks, config = hooks_file(folder), config_file(folder)
    trusted = _trust_keys(hooks)
    changes = (
        config.remove(lambda settings: _without_trust(_without_server(settings), trusted)),
        hooks.remove(HOOKS.without_ours),
    )
    return any(changes)


def _hook(home: Home, event: str) -> Json:
    hook: Json = {"type": "command", "command": hook_line(home, "codex", event)}
    hook["timeout"] = _MOST_SECONDS.get(event, _SECONDS)
    if event in TAKES_CONTEXT:
        hook["additionalContextLimit"] = _CONTEXT_TOKENS
    return hook


def _with_server(settings: Json, home: Home) -> Json:
    """A server called mesh that the user set up stays theirs."""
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
    return isinstance(server, dict) and {"command", "env", "tool_timeout_sec"} <= server.keys()


def _trust_keys(hooks: SettingsFile) -> set[str]:
    """Return the keys under which Codex keeps the person's trust in our hooks."""
    keys = set()
    for event, groups in hooks.read().get("hooks", {}).items():
        name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
        for place, group in enumerate(groups):
            for number, hook in enumerate(group.get("hooks", [])):
                if HOOKS.is_ours(hook):
                    keys.add(f"{hooks.path}:{name}:{place}:{number}")
    return keys


def _without_trust(settings: Json, keys: set[str]) -> Json:
    hooks = settings.get("hooks", {})
    if keys.isdisjoint(hooks.get("state", {})):
        return settings
    others = {key: value for key, value in hooks["state"].items() if key not in keys}
    return replaced(settings, "hooks", replaced(hooks, "state", others))
