"""``mesh install`` and ``mesh uninstall``."""

import contextlib
import shutil
from typing import Annotated

import typer

from mesh import installing, processes
from mesh.caller import identify
from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.home import Home

_OWN_FOLDERS = ("journal", "cache", "run", "logs", "bin")


def install(as_json: AsJson = False) -> None:
    """Add our hooks to Claude Code's user settings, keeping a backup.

    Example: mesh install
    """
    home = Home.locate().create()
    changed, path = installing.install(home), installing.settings_file(home)
    if as_json:
        emit({"settings": str(path), "changed": changed})
        return
    say(f"Added the hooks to {path}." if changed else f"The hooks are already in {path}.")
    if changed and installing.backup_file(home).exists():
        say(f"The file as it was is kept at {installing.backup_file(home)}.")
    say("Next: `mesh trust` in each project whose claims may be re-run, and `mesh index` to")
    say("fetch the recall model now (211 MB) rather than behind your first session.")


def uninstall(
    purge: Annotated[
        bool, typer.Option("--purge", help="Also delete our journal, cache and settings.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Remove our hooks and stop our processes. Notes are never deleted.

    Example: mesh uninstall --purge
    """
    workspace = open_workspace(scan=False)
    home = workspace.home
    if purge:
        identify(workspace).require_person("delete the journal")
    changed = installing.uninstall(home)
    stopped = processes.end_all(home)
    if purge:
        _purge(home)
    if as_json:
        emit({"settings": str(installing.settings_file(home)), "changed": changed})
        return
    say(
        f"Removed the hooks from {installing.settings_file(home)}."
        if changed
        else "No hooks were installed."
    )
    say(
        f"Stopped {stopped} processes. "
        + ("Deleted our state." if purge else f"State stays in {home.root}.")
    )


def _purge(home: Home) -> None:
    """Delete by name: the user may have pointed ``MESH_HOME`` at a folder that holds more."""
    for name in _OWN_FOLDERS:
        shutil.rmtree(home.root / name, ignore_errors=True)
    home.config.unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        home.root.rmdir()
