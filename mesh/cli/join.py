"""``mesh join``."""

from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.dialogs import membership
from mesh.dialogs.caller import identify


def join(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]")] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="NAME", help='Wall this project off in a group; "" leaves it.'),
    ] = None,
    alias: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name it answers to.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Register this checkout as a dialog, or name it. A session does the first by itself.

    Example: mesh join api --alias backend --group shop
    """
    workspace = open_workspace()
    caller = identify(workspace)
    if group is not None:
        caller.require_person("change a project's group")
    if name and (gone := membership.left_behind(workspace, name, caller.known_dialog(workspace))):
        caller.require_person(f"move {gone.name}, whose checkout is gone, here")
        newcomer = caller.dialog(workspace)
        # Joining may itself have found that this is the same dialog, moved.
        if newcomer.id != gone.id:
            membership.take_over(workspace, gone, newcomer)
    dialog = caller.dialog(workspace)
    if name or alias:
        dialog = membership.rename(workspace, dialog, name or dialog.name, alias or [])
    if group is not None:
        membership.regroup(workspace, dialog, group.strip() or None)
    dialog = caller.dialog(workspace)
    workspace.announce()
    if as_json:
        facts = {"name": dialog.name, "aliases": dialog.aliases, "group": dialog.group}
        emit({"dialog": facts | {"checkout": dialog.checkout, "memory": dialog.memory[0]}})
    else:
        say(
            f"{dialog.checkout} is {dialog.name}"
            + (f", in {dialog.group}." if dialog.group else ".")
        )
