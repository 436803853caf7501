"""``mesh statusline``."""

from mesh.runtime.home import Home
from mesh.statusline.mesh_statusline import published


def statusline() -> None:
    """Print one line for Claude Code's status line. `mesh install --statusline` sets it up.

    Example: mesh statusline
    """
    if line := published(str(Home.locate().root)) or _without_sidecar():
        print(line)


def _without_sidecar() -> str | None:
    from mesh.cli.terminal import open_workspace
    from mesh.dialogs.caller import identify
    from mesh.reports.status_line import line_for
    from mesh.workspace import now

    workspace = open_workspace()
    dialog = identify(workspace).known_dialog(workspace)
    return line_for(workspace, dialog, now()) if dialog else None
