"""What the person may opt in to: the status line, and rules that spare permission prompts."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mesh.agents.agent import (
    ANSWERING_COMMANDS,
    LEADING_COMMANDS,
    LEADING_TOOLS,
    PERMISSIONS_QUESTION,
    WORKER_TOOLS,
)
from mesh.agents.claude import sandbox
from mesh.agents.claude.settings_file import user_settings
from mesh.agents.settings_files import Json, replaced
from mesh.runtime.home import Home
from mesh.runtime.launcher import launcher_file
from scanner.dialogs.checkouts import locate

# `mesh claims FILE` and `mesh recall --dir` read any path, so those keep their prompt.
RULES = (
    *(f"Bash({command} *)" for command in (*ANSWERING_COMMANDS, *LEADING_COMMANDS)),
    "Bash(mesh claims)",
    "Bash(mesh claims --json)",
    *(f"mcp__plugin_mesh_mesh__{tool}" for tool in (*WORKER_TOOLS, *LEADING_TOOLS)),
)
_REFRESH_SECONDS = 5


@dataclass(frozen=True, slots=True)
class ListSetting:
    table: str
    key: str

    def items(self, settings: Json) -> list[str]:
        return list(settings.get(self.table, {}).get(self.key, []))

    def with_items(self, settings: Json, added: Sequence[str]) -> Json:
        return self._set(settings, [*self.items(settings), *added])

    def without_items(self, settings: Json, removed: Sequence[str]) -> Json:
        return self._set(settings, [item for item in self.items(settings) if item not in removed])

    def _set(self, settings: Json, items: list[str]) -> Json:
        if items == self.items(settings):
            return settings
        table = replaced(settings.get(self.table, {}), self.key, items)
        return replaced(settings, self.table, table)


ALLOWED = ListSetting("permissions", "allow")
EXCLUDED = ListSetting("sandbox", "excludedCommands")


def offers(home: Home) -> dict[str, str]:
    settings, found = user_settings(home).read(), {}
    if "statusLine" not in settings:
        found["statusline"] = "Show deadlines and refuted claims in Claude Code's status line?"
    if missing_rules(settings):
        found["permissions"] = PERMISSIONS_QUESTION.format(title="Claude Code")
    if sandbox.is_on(home, locate(Path.cwd())) and sandbox.missing_exclusions(settings):
        found["sandbox"] = "Let our commands out of Claude Code's sandbox? Checks then run in ours."
    return found


def why_no_statusline(home: Home) -> str | None:
    if has_our_statusline(user_settings(home).read(), home):
        return None
    return (
        "you have a status line of your own, so it was left alone. To show ours in it, "
        f"pipe its input to: {statusline_command(home)}"
    )


def statusline_command(home: Home) -> str:
    """Return the command that fills the status line.

    The launcher is rewritten as each session starts, so this outlives an upgrade.
    """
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
    return [rule for rule in RULES if rule not in ALLOWED.items(settings)]
