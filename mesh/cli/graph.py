"""``mesh graph``."""

from enum import StrEnum
from typing import Annotated

import typer

from mesh.cli.rows import contract_row
from mesh.cli.terminal import AsJson, emit, open_workspace, say, table
from mesh.dialogs.caller import identify
from mesh.reports.as_json import graph_json
from mesh.reports.overview import graph_of
from mesh.workspace import Workspace, now
from scanner.contracts.diagram import as_dot, as_mermaid
from scanner.contracts.graph import Graph


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MERMAID = "mermaid"
    DOT = "dot"


def graph(
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.TEXT,
    as_json: AsJson = False,
) -> None:
    """Show who waits for whom.

    Example: mesh graph --format dot | dot -Tsvg > mesh.svg
    """
    workspace, moment = open_workspace(), now()
    found = graph_of(workspace, moment, identify(workspace).viewer(workspace))
    if as_json or form is Format.JSON:
        emit(graph_json(found))
    elif form is Format.TEXT:
        _print(workspace, found)
    else:
        print((as_mermaid if form is Format.MERMAID else as_dot)(found, moment))


def _print(workspace: Workspace, found: Graph) -> None:
    rows = []
    for edge in found.edges:
        row = contract_row(workspace, edge.contract)
        row[-1] += f" [after {', '.join(edge.waits_for)}]" if edge.waits_for else ""
        row[-1] += f" [blocks {', '.join(edge.blocks)}]" if edge.blocks else ""
        rows.append([row[1], row[0], *row[2:]])
    table(rows or [["Nobody is waiting."]])
    for cycle in found.cycles:
        say(f"cycle: {', '.join(cycle)} are waiting on each other", "yellow")
    for warning in found.warnings:
        say(f"warning: {warning}", "yellow")
