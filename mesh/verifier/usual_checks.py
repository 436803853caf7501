"""The command that checks a project, where nobody has named one."""

from pathlib import Path

from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.proofs import Kind


def usual_check(workspace: Workspace, place: Place, kind: Kind = "tests") -> str | None:
    from verify.commands.usual import usual_commands

    configured = workspace.settings_of(place.project).verify.commands.get(kind)
    return configured or next(usual_commands(Path(place.checkout), kind), None)


def usual_checks(workspace: Workspace, place: Place) -> list[str]:
    """Return one for each kind that the project has, and its tests last."""
    kinds: tuple[Kind, ...] = ("lint", "types", "build", "tests")
    found = (usual_check(workspace, place, kind) for kind in kinds)
    return list(dict.fromkeys(filter(None, found)))
