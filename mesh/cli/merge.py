"""``mesh conflicts``."""

from typing import Annotated

import typer

from mesh.briefing.merge_notices import describe
from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn, working
from mesh.dialogs.caller import identify
from mesh.reports.as_json import conflict_json


def conflicts(
    run: Annotated[
        bool, typer.Option("--run", help="Also run the project's check on each merge.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Find worktrees that won't merge with main or each other.

    Example: mesh conflicts --run
    """
    from mesh.merging.conflicts import check_for_merges, find_conflicts

    workspace = open_workspace(scan=False)
    place = identify(workspace).place
    with working("Merging"):
        check = check_for_merges(workspace, place) if run else None
        found, doubts = find_conflicts(workspace, place.project, check)
    for doubt in dict.fromkeys(doubts):
        warn(doubt)
    if as_json:
        emit({"conflicts": [conflict_json(conflict) for conflict in found]})
    else:
        lines = [f"{' and '.join(conflict.dialogs)} {describe(conflict)}" for conflict in found]
        say("\n".join(lines) or "No conflicts.")
    raise typer.Exit(1 if found else 3 if doubts else 0)
