"""Rewrite the hooks that earlier releases installed, which aren't safe without their ``args``.

Their ``command`` is a bare shell. A client that ignores ``args`` has it run the event as a script.
"""

import copy

from mesh.agents.claude.hook_entries import HOOKS, Installation
from mesh.agents.claude.settings_file import user_settings
from mesh.agents.settings_files import Json
from mesh.runtime.home import Home


def repair_hooks(home: Home) -> None:
    user_settings(home).add(_with_safe_hooks, HOOKS.without_ours)


def is_unsafe(hook: Json) -> bool:
    return "args" in hook


def _with_safe_hooks(settings: Json) -> Json:
    """Return a copy in which each hook keeps its place, its options and its installation."""
    settings = copy.deepcopy(settings)
    for event, hooks in HOOKS.installed(settings).items():
        for hook in filter(is_unsafe, hooks):
            if installation := Installation.of(hook):
                hook["command"] = installation.command(event)
                del hook["args"]
    return settings
