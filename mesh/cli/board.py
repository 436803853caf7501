"""``mesh board``."""

from mesh.cli.terminal import is_interactive, open_workspace
from mesh.dialogs.caller import identify
from scanner.errors import BadInput


def board() -> None:
    """Watch what needs you, live, and act on it by key.

    Example: mesh board
    """
    if not is_interactive():
        raise BadInput("the board needs a terminal. `mesh status` prints to a pipe.")
    from mesh.board.app import Board

    workspace = open_workspace()
    if any(dialog.group for dialog in workspace.dialogs):
        identify(workspace).require_person("open the board, which shows every group")
    workspace.catalog.close()
    Board(workspace.home).run()
