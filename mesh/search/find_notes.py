"""One dialog's search of the notes: the same for a prompt, ``mesh recall`` and MCP."""

import os
from collections.abc import Callable
from dataclasses import replace

from mesh.embedder import client
from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.grants import grant_of
from mesh.extensions.layers.slots import is_outside
from mesh.extensions.tiers.boosts import Boosts
from mesh.search.scope import scope_of
from mesh.workspace import Workspace, now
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
    boosts = Boosts(workspace.catalog, workspace.state.deliveries, now())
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
    hits = [_screened(workspace, hit) for hit in found.hits if not _is_withheld(hit.file)]
    return replace(found, hits=hits)


def _screened(workspace: Workspace, hit: Hit) -> Hit:
    file = os.path.realpath(hit.file)
    if hit.inject and is_outside(grant_of(workspace, file), file, declaration_in(file)):
        return replace(hit, inject=False, why={**hit.why, "quiet": "it is outside text (layer 4)"})
    return hit


def _is_withheld(file: str) -> bool:
    """A store of approved memory is watched like any folder, but only its active files count."""
    if "/.engram/" not in file:
        return False
    from mesh.extensions.memory.store import may_recall

    return not may_recall(file)
