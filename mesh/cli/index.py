"""``mesh index``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from mesh.cli.terminal import AsJson, emit, open_workspace, say, warn, working
from mesh.embedder import client, rerank_client
from mesh.embedder.folder_catalog import scan_folder


def index(
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Embed every note again.")] = False,
    folder: Annotated[
        Path | None, typer.Option("--dir", metavar="DIR", help="Index just this folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Index the notes now, and wait until that is done. Sessions do this in the background.

    Example: mesh index --rebuild
    """
    workspace = open_workspace(scan=folder is None)
    with working("reading notes") as progress:
        store = scan_folder(workspace, folder) if folder else None
        status = client.build(
            workspace.home,
            workspace.settings.recall,
            rebuild=rebuild,
            progress=progress,
            store=store,
        )
        settings = workspace.settings.recall
        failure = (
            None if status.reason else rerank_client.prepare(workspace.home, settings, progress)
        )
    if failure:
        warn(f"searches aren't reranked: {failure}.")
    if as_json:
        emit(asdict(status))
        return
    notes = f"{status.total:,} note{'' if status.total == 1 else 's'}"
    say(f"Indexed {notes} by words{'' if status.reason else ' and meaning'}.")
    if status.reason:
        warn(f"recall is lexical: {status.reason}.")
