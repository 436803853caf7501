"""Every command, in the groups and the order in which the help shows them."""

import inspect
from typing import Any

from typer.core import TyperGroup

# Name to "module:attribute" under mesh.cli. Only the one that runs is imported.
GROUPS = {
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
        "verify": "verify:verify",
        "check": "verify:check",
        "conflicts": "merge:conflicts",
        "land": "merge:land",
        "log": "log:log",
        "board": "board:board",
    },
    "Look closer": {
        "claims": "verify:claims",
        "graph": "graph:graph",
        "recall": "recall:recall",
        "audit": "audit:audit",
        "drift": "drift:app",
    },
    "Rules and memory": {
        "memory": "memory:app",
        "layers": "layers:app",
        "gate": "gate:gate",
        "run": "run:run",
        "tiers": "tiers:tiers",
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
COMMANDS = {name: target for group in GROUPS.values() for name, target in group.items()}


class GroupedHelp(TyperGroup):
    """Lists commands under headings, and cuts no description short."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        groups = {"Commands": self.commands} if ctx.parent else GROUPS
        width = max(map(len, self.commands))
        for heading, names in groups.items():
            rows = [(name.ljust(width), summary_of(self.commands[name])) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


def summary_of(command: Any) -> str:
    """Return the first sentence of its help."""
    paragraph = " ".join(inspect.cleandoc(command.help or "").partition("\n\n")[0].split())
    return paragraph.partition(". ")[0].removesuffix(".") + "."
