"""One process's view of the mesh."""

from mesh.workspace.view import Workspace, now

__all__ = ["Workspace", "now"]
