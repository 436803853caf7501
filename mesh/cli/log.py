"""``mesh log``."""

from dataclasses import asdict
from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, table
from mesh.dialogs.caller import identify
from mesh.reports.history import history
from mesh.workspace import now
from scanner.contracts.deadlines import parse_since


def log(
    since: Annotated[
        str, typer.Option(metavar="WHEN", help="A span back from now, such as 12h, or a date.")
    ] = "1d",
    name: Annotated[
        str | None, typer.Option("--dialog", metavar="NAME", help="Only what concerns this one.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Tell what was asked, done, refuted and handed off.

    Example: mesh log --since 12h
    """
    workspace = open_workspace()
    viewer = identify(workspace).viewer(workspace)
    dialog = workspace.state.directory.require(name) if name else None
    events = history(workspace, parse_since(since, now()), dialog, viewer)
    if as_json:
        emit({"events": [asdict(event) for event in events]})
        return
    rows = [[f"{e.at.astimezone():%m-%d %H:%M}", e.kind, e.dialog or "", e.text] for e in events]
    table(rows or [["Nothing has happened in that time."]])
