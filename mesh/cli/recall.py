"""``mesh recall``."""

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from mesh.briefing.compose import verdicts_on
from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn, working
from mesh.dialogs.caller import identify
from mesh.embedder import client
from mesh.embedder.folder_catalog import scan_folder
from mesh.reports.note_verdicts import verdicts_json
from mesh.search.boosts import Boosts
from mesh.search.branch_remark import branch_remark
from mesh.search.find_notes import find_notes
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from recall.hits import Found, Hit, Scope
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.notes.catalog import Catalog
from scanner.text.quote import one_line

Row = dict[str, Any]


def recall(
    query: Annotated[str, typer.Argument(help="What to look for; - reads one query a line.")],
    k: Annotated[
        int, typer.Option("-k", metavar="N", min=1, max=10_000, help="How many notes.")
    ] = 5,
    everything: Annotated[bool, typer.Option("--all", help="Search every project.")] = False,
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="Search just this folder.")
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show why each note ranked.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search the notes as a prompt does, waiting for the model.

    Example: mesh recall "why does the database hang under load?"
    """
    if not query.strip():
        raise BadInput("the query is empty. Say what to look for, or - to read queries.")
    workspace = open_workspace(scan=folder is None)
    if folder:
        dialog, store = None, scan_folder(workspace, folder)
        boosts = Boosts(workspace, Catalog(store / "catalog.sqlite"), None)
        home, settings = workspace.home, workspace.settings.recall
        search = partial(
            client.search, home, settings, scope=Scope(None), boosts=boosts, store=store
        )
    else:
        dialog = identify(workspace).nearest_dialog(workspace)
        boosts = Boosts(workspace, workspace.catalog, dialog)
        search = partial(find_notes, workspace, dialog, everything=everything)
    for text in _lines() if query == "-" else [query]:
        with working("searching") as progress:
            found = search(text, k=k, wait=True, progress=progress)
        rows = [_row(hit, workspace.author_name(hit.file, hit.folder)) for hit in found.hits]
        if explain:
            rows = [row | {"why": _why(h, boosts)} for row, h in zip(rows, found.hits, strict=True)]
        if as_json or query == "-":
            _emit_all(workspace, dialog, found, rows)
        else:
            _print_all(workspace, dialog, found, rows, is_scoped=bool(dialog) and not everything)


def _emit_all(workspace: Workspace, dialog: Dialog | None, found: Found, rows: list[Row]) -> None:
    trees = Trees(workspace)
    hits = [row | verdicts_json(workspace, row["file"], dialog, trees) for row in rows]
    emit({"hits": hits, "mode": found.mode, "reason": found.reason})


def _print_all(
    workspace: Workspace, dialog: Dialog | None, found: Found, rows: list[Row], *, is_scoped: bool
) -> None:
    if found.reason:
        warn(f"recall is lexical: {found.reason}.")
    trees = Trees(workspace)
    for row in rows:
        remark = branch_remark(workspace, row["file"], dialog)
        _print(row, remark + verdicts_on(workspace, row["file"], trees).text)
    if not rows:
        say("No note matches." + (" --all looks further." if is_scoped else ""))


def _lines() -> Iterable[str]:
    from mesh.runtime.upgrades import require_current

    for line in sys.stdin.buffer:
        require_current("Run the command again.")
        yield line.decode(errors="replace")


def _row(hit: Hit, dialog: str | None) -> Row:
    return {
        "file": hit.file,
        "dialog": dialog,
        "score": round(hit.score, 4),
        "passage": hit.passage,
        "inject": hit.inject,
    }


def _why(hit: Hit, boosts: Boosts) -> dict[str, float | str]:
    why = dict(hit.why)
    boost = why.pop("boost", 0.0)
    why |= {**boosts.explain(hit.file), "boost": boost}
    return {key: v if isinstance(v, str) else round(v, 3) for key, v in why.items()}


def _print(row: Row, verdicts: str) -> None:
    author = f" ({row['dialog']})" if row["dialog"] else ""
    say(one_line(f"{row['score']:.2f}  {row['file']}{author}"), bold=row["inject"])
    say(f"      {one_line(row['passage'])}")
    for line in filter(None, verdicts.splitlines()):
        say(f"      {line.strip()}")
    if why := row.get("why"):
        parts = (f"{key} {value}" for key, value in why.items() if key != "quiet" and value != "")
        say(f"      {one_line(', '.join(parts))}")
        say("      a prompt would get it" if row["inject"] else f"      quiet: {why['quiet']}")
