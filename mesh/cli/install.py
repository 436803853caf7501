"""``mesh install`` and ``mesh uninstall``."""

import contextlib
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mesh.agents.claude import extras, installer, plugin
from mesh.agents.claude.hook_entries import installed_hooks
from mesh.agents.claude.settings_file import Json, backup_file, read_settings, settings_file
from mesh.cli.terminal import AsJson, emit, is_interactive, open_workspace, say, warn
from mesh.dialogs.caller import identify
from mesh.runtime import processes
from mesh.runtime.home import Home
from verify.copy.clean_copy import plain_folder

_OWN_FOLDERS = (
    "journal",
    "cache",
    "hosts",
    "run",
    "logs",
    "bin",
    "said",
    "snapshots",
    "acceptance",
)


def install(
    statusline: Annotated[
        bool, typer.Option("--statusline", help="Also fill the status line, unless you have one.")
    ] = False,
    permissions: Annotated[
        bool,
        typer.Option("--permissions", help="Also let agents read and answer mail unprompted."),
    ] = False,
    link_plugin: Annotated[Path | None, typer.Option(hidden=True)] = None,
    as_json: AsJson = False,
) -> None:
    """Add our hooks to Claude Code's user settings, keeping a backup. Safe to run again.

    Example: mesh install --statusline --permissions
    """
    if link_plugin:
        plugin.write_link(link_plugin)
        return
    workspace = open_workspace(scan=False)
    home, caller = workspace.home, identify(workspace)
    path = settings_file(home)
    before = read_settings(path)[1]
    if permissions:
        caller.require_person("add permission rules")
    if is_interactive() and caller.is_person and not (as_json or installed_hooks(before)):
        statusline = statusline or _offer_statusline(before)
        permissions = permissions or _offer_rules(before)
    changed = installer.install(home, statusline=statusline, permissions=permissions)
    after = read_settings(path)[1]
    if statusline and not extras.has_our_statusline(after, home):
        warn(
            "you have a status line of your own, so it was left alone. To show ours in it, "
            f"pipe its input to: {extras.statusline_command(home)}"
        )
    if as_json:
        emit({"settings": str(path), "changed": changed})
    else:
        _report(home, before, after)


def uninstall(
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete our journal, cache and settings.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Remove what `mesh install` added and stop our processes. Notes are never deleted.

    Example: mesh uninstall --purge
    """
    workspace = open_workspace(scan=False)
    home, path = workspace.home, settings_file(workspace.home)
    identify(workspace).require_person("uninstall the hooks")
    changed = installer.uninstall(home)
    stopped = processes.end_all(home)
    if purge:
        _purge(home)
    if plugin.is_enabled(read_settings(path)[1]):
        warn(f"the plugin still runs our hooks. `claude plugin uninstall {plugin.PLUGIN}` ends it.")
    if as_json:
        emit({"settings": str(path), "changed": changed})
        return
    say(f"Removed what we had added to {path}." if changed else "No hooks were installed.")
    state = "Deleted our state." if purge else f"State stays in {home.root}."
    say(f"Stopped {stopped} processes. {state}")
    if purge and (kept := sorted(path.name for path in home.root.glob("*"))):
        say(f"Kept in {home.root}: {', '.join(kept)}.")


def _offer_statusline(settings: Json) -> bool:
    question = "Show deadlines and refuted claims in Claude Code's status line?"
    return "statusLine" not in settings and typer.confirm(question, default=True)


def _offer_rules(settings: Json) -> bool:
    question = "Let agents read mail, send it, and accept, decline or finish contracts unprompted?"
    return bool(extras.missing_rules(settings)) and typer.confirm(question)


def _report(home: Home, before: Json, after: Json) -> None:
    path, is_first = settings_file(home), not installed_hooks(before)
    if installed_hooks(before) == installed_hooks(after):
        say(f"The hooks are already in {path}.")
    else:
        say(f"Added the hooks to {path}." if is_first else f"Updated the hooks in {path}.")
    if before.get("statusLine") != after.get("statusLine"):
        say("Added the status line.")
    if added := [r for r in extras.missing_rules(before) if r not in extras.missing_rules(after)]:
        say("\n  ".join(["Allowed without a prompt:", *added]))
    if not is_first:
        return
    if before and backup_file(home).exists():
        say(f"The file as it was is kept at {backup_file(home)}.")
    if "statusLine" not in after:
        say("`mesh install --statusline` shows deadlines and refuted claims under the prompt.")
    if extras.missing_rules(after):
        say("`mesh install --permissions` lets agents answer contracts without a prompt.")
    say("Next: `mesh trust` in each project whose claims may be re-run, and `mesh index` to")
    say("fetch the recall model now (211 MB) rather than behind your first session.")


def _purge(home: Home) -> None:
    """Delete by name: ``MESH_HOME`` holds approved memory too, and perhaps the user's files."""
    for name in _OWN_FOLDERS:
        shutil.rmtree(home.root / name, ignore_errors=True)
    shutil.rmtree(plain_folder(home.cache), ignore_errors=True)
    home.config.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        home.root.rmdir()
