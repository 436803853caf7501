"""``mesh layers``."""

import os
from dataclasses import asdict
from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say, table, working
from mesh.dialogs.caller import identify
from mesh.extensions.layers import promote as promoting
from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.discover import list_slots
from mesh.extensions.layers.loads import loads_in
from mesh.extensions.layers.slots import Slot
from mesh.extensions.layers.state import layers_in
from scanner.text.quote import one_line
from scanner.text.secrets import mask

app = typer.Typer(
    help="Rank rules, facts, hypotheses and outside text.\n\nExample: mesh layers list"
)

File = Annotated[str, typer.Argument(metavar="FILE")]

_LATEST_CLASHES = 10


@app.command("list")
def list_layers(as_json: AsJson = False) -> None:
    """List this project's notes and instruction files by layer.

    Example: mesh layers list
    """
    workspace = open_workspace()
    place = identify(workspace).place
    slots = list_slots(workspace, place)
    clashes = [
        {"at": clash.at.isoformat(), "file": clash.file, "held": clash.held, "said": clash.said}
        for clash in layers_in(workspace).beliefs
        if clash.project == place.project
    ][-_LATEST_CLASHES:]
    if as_json:
        emit({"slots": [_json(slot) for slot in slots], "belief_drift": clashes})
        return
    table([_row(slot, place.checkout) for slot in slots])
    if not slots:
        say("No notes or instruction files.")
    for clash in clashes:
        told = 'Belief drift on {at:.10}: a summary said "{said}", but {file} says "{held}"'
        say(one_line(told.format(**clash)), "yellow")


@app.command()
def pin(
    file: File,
    everywhere: Annotated[bool, typer.Option("--global", help="Hold in every project.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a file layer 1 as it stands, and enforce its deny rules. Only the person may.

    Example: mesh layers pin CLAUDE.md
    """
    workspace = open_workspace()
    grant = promoting.pin(workspace, identify(workspace), file, everywhere)
    if as_json:
        slot = Slot(grant.file, 1, declaration_in(grant.file).layer, "pinned")
        emit({"slot": _json(slot), "deny": {"commands": grant.commands, "paths": grant.paths}})
        return
    say(f"Pinned {grant.file} as layer 1 of {grant.project or 'every project'}.")
    rows = [["denies the command", rule] for rule in grant.commands]
    rows += [["denies the path", rule] for rule in grant.paths]
    table(rows or [["It has no deny rules, so its text is injected but not enforced."]], "  ")


@app.command()
def promote(file: File, as_json: AsJson = False) -> None:
    """Raise a file by one layer. From 4 that takes screening, and from 3 attestation.

    Its claims are run. A file without claims needs the person.

    Example: mesh layers promote docs/pool-size.md
    """
    workspace = open_workspace()
    with working("Examining"):
        slot = promoting.promote(workspace, identify(workspace), file)
    _print(slot, as_json)


@app.command()
def demote(file: File, as_json: AsJson = False) -> None:
    """Withdraw a pin or an attestation, or put a note into layer 4. Only the person may.

    Example: mesh layers demote CLAUDE.md
    """
    workspace = open_workspace()
    _print(promoting.demote(workspace, identify(workspace), file), as_json)


@app.command()
def log(
    most: Annotated[
        int, typer.Option("-n", metavar="N", min=1, help="How many of the latest.")
    ] = 50,
    as_json: AsJson = False,
) -> None:
    """Show which instruction files sessions have loaded here.

    Example: mesh layers log -n 10
    """
    workspace = open_workspace(scan=False)
    loads = loads_in(workspace.home, identify(workspace).place.project)[-most:]
    if as_json:
        emit({"loads": loads})
    elif loads:
        keys = ("at", "dialog", "layer", "load_reason", "file")
        table([[str(load[key] or "") for key in keys] for load in loads])
    else:
        say("No session of this project has loaded an instruction file.")


def _json(slot: Slot) -> dict[str, object]:
    return asdict(slot) | {"reason": slot.reason and mask(slot.reason)}


def _row(slot: Slot, checkout: str) -> list[str]:
    name = slot.file.removeprefix(checkout + os.sep)
    return [str(slot.layer), slot.state, f"{name}: {slot.reason}" if slot.reason else name]


def _print(slot: Slot, as_json: bool) -> None:
    if as_json:
        emit({"slot": _json(slot)})
    else:
        reason = f": {slot.reason}" if slot.reason else ""
        say(one_line(f"{slot.file} is in layer {slot.layer} ({slot.state}){reason}."))
