"""One dialog's search of the notes: the same for a prompt, ``mesh recall`` and MCP."""

from collections.abc import Callable
from dataclasses import replace

from mesh.embedder import client
from mesh.registry import EXTENSIONS
from mesh.search.boosts import Boosts
from mesh.search.scope import scope_of
from mesh.workspace import Workspace
from recall.hits import Found, Hit
from scanner.dialogs.directory import Dialog


def find_notes(
    workspace: Workspace,
    dialog: Dialog | None,
    query: str,
    k: int,
    *,
    everything: bool = False,
    wait: bool = False,
    progress: Callable[[str], None] | None = None,
    for_prompt: bool = False,
) -> Found:
    settings, scope = workspace.settings_for(dialog).recall, scope_of(workspace, dialog, everything)
    boosts = Boosts(workspace, workspace.catalog, dialog)
    found = client.search(
        workspace.home,
        settings,
        query,
        scope,
        k,
        wait=wait,
        boosts=boosts,
        progress=progress,
        for_prompt=for_prompt,
    )
    screened = (_screened(workspace, hit) for hit in found.hits)
    return replace(found, hits=[hit for hit in screened if hit])


def _screened(workspace: Workspace, hit: Hit) -> Hit | None:
    """Let each extension that has a say on the note change the hit, or withhold it."""
    for extension in EXTENSIONS:
        if extension.screens(workspace, hit.file):
            passed: Hit | None = extension.load("search").screen(workspace, hit)
            if passed is None:
                return None
            hit = passed
    return hit
