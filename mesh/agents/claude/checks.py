"""Checks of Claude Code: its version, and whether it will run our hooks."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mesh.agents.claude import plugin, sandbox
from mesh.agents.claude.hook_entries import HOOKS, Installation, wanted_hooks
from mesh.agents.claude.repair import is_unsafe
from mesh.agents.claude.settings_file import managed_settings, project_settings, user_settings
from mesh.agents.settings_files import Json
from mesh.agents.versions import examine_version
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from scanner.dialogs.checkouts import Place, locate
from scanner.errors import BadInput

TESTED_VERSION = "2.1.358"


def examine(home: Home) -> Iterator[Finding]:
    place = locate(Path.cwd())
    blocks = list(_blocks(home))
    yield from blocks or [_hooks(home)]
    yield from _unsafe_hooks(home, place)
    yield examine_version("client", "claude", "Claude Code", TESTED_VERSION)
    yield from sandbox.examine(home, place)


def start_hook(home: Home) -> list[str] | None:
    """Return the command line that a session's start would run.

    The plugin runs the same client as an installed hook would.
    """
    installed = HOOKS.installed(user_settings(home).read_if_valid()).get("SessionStart")
    if not (installed or plugin.is_enabled(home)):
        return None
    hooks = installed or wanted_hooks(Installation.this(home))["SessionStart"]
    return ["/bin/sh", "-c", str(hooks[0].get("command"))]


def _hooks(home: Home) -> Finding:
    try:
        settings = user_settings(home).read()
    except BadInput as error:
        return Finding("hooks", "problem", str(error), "Fix the file, then run `mesh install`.")
    return _installed(home, settings) if HOOKS.installed(settings) else _plugin(home)


def _blocks(home: Home) -> Iterator[Finding]:
    own = (user_settings(home), *project_settings(locate(Path.cwd())))
    for file in dict.fromkeys((*own, *managed_settings())):
        if file.read_if_valid().get("disableAllHooks"):
            message = f"{file.path} turns off all hooks"
            yield Finding("hooks", "problem", message, "Remove disableAllHooks.")
    for file in managed_settings():
        managed = file.read_if_valid()
        if managed.get("allowManagedHooksOnly") and not HOOKS.installed(managed):
            message = f"allowManagedHooksOnly in {file.path} turns off our hooks"
            fix = "Ask your administrator to remove it, or to add our hooks to that file."
            yield Finding("hooks", "problem", message, fix)


def _unsafe_hooks(home: Home, place: Place) -> Iterator[Finding]:
    """Find the old hooks that we couldn't repair, or that were copied to a file we don't edit."""
    for file in dict.fromkeys((user_settings(home), *project_settings(place), *managed_settings())):
        installed = HOOKS.installed(file.read_if_valid())
        if any(is_unsafe(hook) for hooks in installed.values() for hook in hooks):
            message = f"a program that ignores `args` in {file.path} runs each event as a script"
            fix = "Remove our hooks from that file, then run `mesh install`."
            yield Finding("hooks", "problem", message, fix)


def _installed(home: Home, settings: Json) -> Finding:
    installed, ours, fix = HOOKS.installed(settings), Installation.this(home), "Run `mesh install`."
    theirs = Installation.of(next(iter(installed.values()))[0]) or ours
    if not os.path.exists(theirs.python):
        return Finding("hooks", "problem", f"they run {theirs.python}, which is gone", fix)
    if not os.path.samefile(Path(theirs.python).parent, Path(ours.python).parent):
        return Finding("hooks", "warning", f"they run another installation, {theirs.python}", fix)
    if theirs.home != ours.home:
        return Finding("hooks", "warning", f"they keep their state in {theirs.home}", fix)
    if missing := [event for event in wanted_hooks(ours) if event not in installed]:
        return Finding("hooks", "problem", f"there is none for {', '.join(missing)}", fix)
    # One environment has several names for its Python.
    if installed != wanted_hooks(replace(ours, python=theirs.python)):
        return Finding("hooks", "warning", "they were edited, or written before an upgrade", fix)
    return Finding("hooks", "ok", f"installed in {user_settings(home).path}")


def _plugin(home: Home) -> Finding:
    if not plugin.is_enabled(home):
        message = f"{user_settings(home).path} has none of ours"
        return Finding("hooks", "problem", message, "Run `mesh install`.")
    if not shutil.which("mesh"):
        message = "the plugin is enabled, but can't find `mesh` on the PATH"
        return Finding("hooks", "problem", message, "Put it there, or run `mesh install`.")
    return Finding("hooks", "ok", "provided by the plugin")
