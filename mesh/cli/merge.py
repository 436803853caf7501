"""``mesh conflicts`` and ``mesh land``."""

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


def land(
    name: Annotated[str | None, typer.Argument(metavar="[DIALOG]")] = None,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="Must pass on the merge.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Merge a worktree into main, if the merge passes its check.

    Example: mesh land shop@coupon
    """
    from mesh.merging import land as landings

    workspace = open_workspace()
    caller = identify(workspace)
    dialog = landings.dialog_to_land(workspace, caller, name)
    with working(f"Landing {dialog.name}"):
        landing = landings.land(workspace, caller, dialog, check)
    if as_json:
        emit(landing.as_json())
    elif landing.commit:
        say(f"Landed {dialog.name} as {landing.commit[:7]}: {landing.reason}.", "green")
    else:
        warn(f"{dialog.name} wasn't landed: {landing.reason}")
        for line in landing.output.splitlines()[-15:]:
            say(f"  | {line}")
    raise typer.Exit(landing.result.value)
