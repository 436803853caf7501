"""Meet a note's request for layer 2 once the verifier has passed its claims."""

import os
from collections.abc import Iterable

from mesh.events import Event
from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.state import layers_in
from mesh.hook_context import HookContext
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace


def meet_requests(hook: HookContext, _: Event) -> None:
    grant_proven(hook.workspace, hook.verified, hook.trees)


def grant_proven(workspace: Workspace, verified: Iterable[str], trees: Trees) -> None:
    """Attest the notes that ask for it. One that has had a grant, or lost it, needs ``promote``."""
    for file in verified:
        layers, real = layers_in(workspace), os.path.realpath(file)
        is_new = real not in layers.grants and real not in layers.withdrawn
        if is_new and declaration_in(file).layer == 2:
            from mesh.extensions.layers.promote import attest_if_proven

            attest_if_proven(workspace, file, trees)
