"""The ``mesh memory`` commands for what has been approved already."""

from collections.abc import Sequence
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from mesh.cli.graph import Format
from mesh.cli.terminal import AsJson, emit, open_workspace, say, table, warn
from mesh.dialogs.caller import identify
from mesh.extensions.memory import memory_diagram, write
from mesh.extensions.memory.library import SESSION, Library, open_library
from mesh.extensions.memory.store_history import commits
from mesh.extensions.memory.store_index import graph_of
from mesh.workspace import Workspace

app = typer.Typer()


class Variant(StrEnum):
    LIGHT = "light"
    BALANCED = "balanced"
    STRICT = "strict"


@app.command("list")
def list_memories(as_json: AsJson = False) -> None:
    """List the approved memories of this project and the global ones.

    Example: mesh memory list
    """
    library = _library(open_workspace(scan=False))
    intact = set(library.intact)
    memories = [m for shelf in library.shelves for m in shelf.memories if m.file in intact]
    if as_json:
        rows = [memory.to_json(library.variant) for memory in memories]
        emit({"memories": rows, "withheld": [asdict(entry) for entry in library.withheld]})
        return
    lines = [[memory.id, memory.type, memory.scope, memory.title] for memory in memories]
    table(lines or [["Nothing is approved yet. `mesh memory pending` shows what waits for you."]])
    for entry in library.withheld:
        warn(f"withheld {entry.file}: {entry.reason}")


@app.command()
def load(
    task: Annotated[
        str, typer.Argument(metavar="TASK", help="By default, what every session starts with.")
    ] = SESSION,
    role: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Load for this role.")
    ] = None,
    variant: Annotated[Variant | None, typer.Option(help="The wording of rules.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the approved memories for a task, prerequisites first.

    Example: mesh memory load "release the api" --variant strict
    """
    library = _library(open_workspace(scan=False), role or ())
    memories = [memory.to_json(variant or library.variant) for memory in library.for_task(task)]
    if as_json:
        emit({"memories": memories, "withheld": [asdict(w) for w in library.withheld]})
        return
    shown = (f"{m['id']} ({m['type']}, {m['scope']})\n{m['text']}" for m in memories)
    say("\n\n".join(shown) or "No approved memory fits.")
    for entry in library.withheld:
        warn(f"withheld {entry.file}: {entry.reason}")


@app.command()
def verify(as_json: AsJson = False) -> None:
    """Check the stores against hashes and guards. Exits 1 if a file is withheld.

    Example: mesh memory verify
    """
    library = _library(open_workspace(scan=False))
    if as_json:
        emit({"intact": library.intact, "withheld": [asdict(entry) for entry in library.withheld]})
    else:
        for entry in library.withheld:
            say(f"withheld {entry.file}: {entry.reason}", "red")
        say(f"{len(library.intact)} intact, {len(library.withheld)} withheld.")
    raise typer.Exit(int(bool(library.withheld)))


@app.command()
def archive(
    name: Annotated[str, typer.Argument(metavar="ID", help="A memory's id or file.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it no longer holds.")],
    as_json: AsJson = False,
) -> None:
    """Retire a memory to its store's archive.

    Example: mesh memory archive pin-every-dependency --reason "The lock file does it now"
    """
    workspace = open_workspace(scan=False)
    file = write.archive(workspace, identify(workspace), name, reason)
    emit({"file": file}) if as_json else say(f"Archived as {file}")


@app.command()
def graph(
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    as_json: AsJson = False,
) -> None:
    """Show the memories and their ties. A tie is a dependency, a likeness or a contradiction.

    Example: mesh memory graph --format mermaid
    """
    found = graph_of(*_library(open_workspace(scan=False)).shelves)
    if as_json or form is Format.JSON:
        emit(found)
    else:
        drawings = {Format.MERMAID: memory_diagram.as_mermaid, Format.DOT: memory_diagram.as_dot}
        say(drawings.get(form, memory_diagram.as_text)(found))


@app.command()
def history(as_json: AsJson = False) -> None:
    """List the Git commits of both stores, newest first.

    Example: mesh memory history
    """
    workspace = open_workspace(scan=False)
    found = commits(workspace.home, [shelf.store for shelf in _library(workspace).shelves])
    rows = [[c.commit, f"{c.at.astimezone():%Y-%m-%d %H:%M}", c.scope, c.message] for c in found]
    emit({"commits": list(map(asdict, found))}) if as_json else table(rows or [["No history yet."]])


def _library(workspace: Workspace, roles: Sequence[str] = ()) -> Library:
    caller = identify(workspace)
    place = caller.known_dialog(workspace) or caller.place
    return open_library(workspace, place, roles, by_hand=True)
