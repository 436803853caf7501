"""Warn the reader of a note that may describe work which isn't in main."""

from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.text.quote import inert


def branch_remark(workspace: Workspace, file: str, reader: Dialog | None) -> str:
    """Return a line to put under the note, or nothing."""
    writer = workspace.state.writers.get(file)
    if not (writer and writer.work):
        return ""
    from mesh.merging.branch_notes import unlanded_branch

    if branch := unlanded_branch(workspace, file, reader):
        return f"\n  Written on {inert(branch)}, whose work is not in main: it may not hold here."
    return ""
