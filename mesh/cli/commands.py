"""The commands, in the groups and the order in which the help shows them."""

import inspect
from typing import Any

from typer.core import TyperGroup

# Name to "module:attribute" under mesh.cli. Only the one that runs is imported.
GROUPS: dict[str, dict[str, str]] = {
    "Every day": {
        "prove": "prove:prove",
        "init": "init:init",
        "status": "status:status",
        "contract": "contract:app",
        "land": "land:land",
        "report": "report:report",
        "verify": "verify:verify",
        "check": "verify:check",
        "board": "board:board",
        "doctor": "doctor:doctor",
    },
    "Mail": {
        "send": "mail:send",
        "handoff": "mail:handoff",
        "inbox": "mail:inbox",
    },
    "Look closer": {
        "demo": "demo:demo",
        "conflicts": "merge:conflicts",
        "log": "log:log",
        "claims": "verify:claims",
        "graph": "graph:graph",
        "recall": "recall:recall",
    },
    "Quieten": {
        "dismiss": "silence:dismiss",
        "snooze": "silence:snooze",
        "forget": "silence:forget",
        "pause": "silence:pause",
        "resume": "silence:resume",
    },
    "Set up": {
        "install": "install:install",
        "uninstall": "install:uninstall",
        "join": "join:join",
        "trust": "trust:trust",
        "start": "start:start",
        "config": "config:config",
        "sync": "sync:sync",
        "index": "index:index",
        "ps": "daemons:ps",
        "stop": "daemons:stop",
    },
    "Run by your agent": {
        "mcp": "mcp:mcp",
        "statusline": "statusline:statusline",
        "hook": "hook:hook",
    },
}


def targets(wanted: str | None = None) -> dict[str, str]:
    """Return the full "module:attribute" of the command ``wanted``, or else of every command."""
    own = {name: f"mesh.cli.{to}" for group in GROUPS.values() for name, to in group.items()}
    found = own if wanted in own else own | _of_extensions()
    return {wanted: found[wanted]} if wanted and wanted in found else found


def _of_extensions() -> dict[str, str]:
    """Return the target of each of their commands. The core's own start without these."""
    from mesh.registry import EXTENSIONS

    return {
        name: f"{package.__name__}.{target}"
        for package in (extension.load() for extension in EXTENSIONS)
        for name, target in package.COMMANDS.items()
    }


def _names_by_heading() -> dict[str, list[str]]:
    groups = GROUPS | {"Extensions": _of_extensions()}
    return {heading: list(group) for heading, group in groups.items()}


class GroupedHelp(TyperGroup):
    """Lists commands under headings, and cuts no description short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = {"Commands": list(self.commands)} if ctx.parent else _names_by_heading()
        width = max(map(len, self.commands))
        for heading, names in groups.items():
            rows = [(name.ljust(width), summary_of(self.commands[name])) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


def summary_of(command: Any) -> str:
    """Return the first sentence of its help."""
    paragraph = " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())
    return paragraph.partition(". ")[0].removesuffix(".") + "."
