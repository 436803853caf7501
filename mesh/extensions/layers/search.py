"""Keep outside text out of what a prompt recalls."""

import os
from dataclasses import replace

from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.grants import grant_of
from mesh.extensions.layers.slots import is_outside
from mesh.workspace import Workspace
from recall.hits import Hit


def screen(workspace: Workspace, hit: Hit) -> Hit:
    file = os.path.realpath(hit.file)
    if hit.inject and is_outside(grant_of(workspace, file), file, declaration_in(file)):
        return replace(hit, inject=False, why={**hit.why, "quiet": "it is outside text (layer 4)"})
    return hit
