"""``mesh land``."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn, working
from mesh.dialogs.caller import identify
from scanner.errors import BadInput

if TYPE_CHECKING:
    from mesh.landing.results import Landing


def land(
    name: Annotated[str | None, typer.Argument(metavar="[DIALOG|BRANCH]")] = None,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="Must also pass on the merge.")
    ] = None,
    onto: Annotated[
        str | None, typer.Option(metavar="BRANCH", help="Land on this branch, not on main.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Land all of this project's proved work.")
    ] = False,
    approve: Annotated[
        bool, typer.Option("--approve", help="Accept what holds it, having reviewed that.")
    ] = False,
    as_pull_request: Annotated[
        bool, typer.Option("--pr", help="Push it and open a pull request. Main stays as it is.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Merge a worktree into main, if that breaks nothing.

    Example: mesh land shop@coupon
    """
    from mesh.landing import land as landings
    from mesh.landing.land_all import land_all
    from mesh.merging.worktree_names import what_to_land
    from mesh.reports.job_pages import pull_request_text

    if everything and approve:
        raise BadInput("--approve is for one worktree that you have reviewed, so leave out --all.")
    workspace = open_workspace()
    caller = identify(workspace)
    dialog, branch = what_to_land(workspace, caller, name)
    options = landings.options_for(
        workspace, caller, dialog.project, onto, check, approve, as_pull_request
    )
    options = replace(options, branch=branch, describe=partial(pull_request_text, workspace))
    with working("Landing" if everything else f"Landing {dialog.name}"):
        if everything:
            results = list(land_all(workspace, dialog.project, options))
        else:
            results = [landings.land(workspace, dialog, options)]
    if as_json:
        emit(
            {"landings": [one.as_json() for one in results]} if everything else results[0].as_json()
        )
    for landing in () if as_json else results:
        _print(landing)
    if not (results or as_json):
        say("No proved work is waiting to land.")
    raise typer.Exit(min((one.result.value for one in results if not one.commit), default=0))


def _print(landing: "Landing") -> None:
    if landing.commit:
        verb = "Pushed" if landing.is_pushed else "Landed"
        say(f"{verb} {landing.dialog} as {landing.commit[:7]}: {landing.reason}.", "green")
    else:
        warn(f"{landing.dialog} wasn't landed: {landing.reason}")
    for line in landing.output.splitlines()[-15:]:
        say(f"  | {line}")
    for warning in landing.warnings:
        warn(warning)
