"""``mesh report``."""

from dataclasses import asdict
from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say
from mesh.contracts.steps import find_contract
from mesh.dialogs.caller import identify
from mesh.reports.job import choose_report
from mesh.reports.job_pages import as_lines, as_markdown
from scanner.errors import BadInput


def report(
    contract_id: Annotated[
        str | None, typer.Argument(metavar="[CONTRACT]", help="Any contract of the job.")
    ] = None,
    since: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="A span back from now, such as 12h, or a date."),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it as Markdown.")] = False,
    as_json: AsJson = False,
) -> None:
    """Sum up a job, or the last day, on one page. What is riskiest comes first.

    Example: mesh report --since 12h
    """
    if markdown and as_json:
        raise BadInput("--markdown and --json are two ways to print it. Choose one.")
    workspace = open_workspace()
    viewer = identify(workspace).viewer(workspace)
    contract = find_contract(workspace, contract_id, viewer) if contract_id else None
    found = choose_report(workspace, viewer, contract, since)
    if as_json:
        emit(asdict(found))
    elif markdown and found.contracts:
        typer.echo(as_markdown(found), nl=False)
    else:
        for line in as_lines(found):
            say(line, bold=bool(line) and not line.startswith(" "))
