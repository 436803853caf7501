"""The commands, in the groups and the order in which the help shows them."""

import inspect
from collections.abc import Iterator
from typing import Any

from typer.core import TyperGroup

# Name to "module:attribute" under mesh.cli. Only the one that runs is imported.
# Extensions add theirs under these headings.
GROUPS: dict[str, dict[str, str]] = {
    "Begin": {
        "init": "init:init",
        "demo": "demo:demo",
        "doctor": "doctor:doctor",
    },
    "Every day": {
        "status": "status:status",
        "contract": "contract:app",
        "send": "mail:send",
        "handoff": "mail:handoff",
        "inbox": "mail:inbox",
        "prove": "prove:prove",
        "verify": "verify:verify",
        "check": "verify:check",
        "conflicts": "merge:conflicts",
        "land": "land:land",
        "report": "report:report",
        "log": "log:log",
        "board": "board:board",
    },
    "Look closer": {
        "claims": "verify:claims",
        "graph": "graph:graph",
        "recall": "recall:recall",
    },
    "Rules and memory": {},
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
    found = own if wanted in own else own | {name: to for _, name, to in _of_extensions()}
    return {wanted: found[wanted]} if wanted and wanted in found else found


def _of_extensions() -> Iterator[tuple[str, str, str]]:
    """Yield the heading, name and target of each. The core's own commands start without these."""
    from mesh.registry import EXTENSIONS

    for extension in EXTENSIONS:
        package = extension.load()
        for heading, group in package.COMMANDS.items():
            for name, target in group.items():
                yield heading, name, f"{package.__name__}.{target}"


def _names_by_heading() -> dict[str, list[str]]:
    names = {heading: list(group) for heading, group in GROUPS.items()}
    for heading, name, _ in _of_extensions():
        names[heading].append(name)
    return names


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
