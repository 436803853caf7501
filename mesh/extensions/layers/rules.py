"""Compile what PreToolUse denies, and keep a copy for the hook client to use by itself."""

from mesh.extensions.layers.grants import pins_of
from mesh.workspace import Workspace, deny_file
from mesh.workspace.deny_file import Rules
from scanner.journal.records import Grant
from scanner.text.quote import inert


def compile_rules(workspace: Workspace) -> Rules:
    """Return the deny rules of every pin. While there is one, our own files are protected too."""
    home = workspace.home
    pins = [_pin(workspace, pin) for pin in pins_of(workspace, None)]
    own_files = [deny_file.path_of(home), str(home.config), str(home.journal)]
    return {"pins": pins, "files": own_files if pins else []}


def publish(workspace: Workspace) -> None:
    deny_file.publish(workspace, lambda: compile_rules(workspace))


def _pin(workspace: Workspace, pin: Grant) -> Rules:
    """Return one pin's deny rules.

    A pin holds in every worktree of its project, and protects their copies of the file.
    """
    dialogs = workspace.state.directory.of_project(pin.project or "")
    roots = sorted({pin.project, *(dialog.checkout for dialog in dialogs)}) if pin.project else []
    holder = max((root for root in roots if pin.file.startswith(f"{root}/")), default=None)
    copies = [root + pin.file[len(holder) :] for root in roots] if holder else [pin.file]
    return {
        "name": inert(pin.file),
        "files": copies,
        "roots": roots or None,
        "commands": list(pin.commands),
        "paths": list(pin.paths),
    }
