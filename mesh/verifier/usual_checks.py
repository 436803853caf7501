"""The command that checks a project, where nobody has named one."""

import os
import shutil
from pathlib import Path

from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.proofs import Kind


def usual_check(workspace: Workspace, place: Place, kind: Kind = "tests") -> str | None:
    configured = workspace.settings_of(place.project).verify.commands.get(kind)
    return configured or guessed_check(Path(place.checkout), place, kind)


def guessed_check(files: Path, place: Place, kind: Kind = "tests") -> str | None:
    """Go by the project's ``files``, and by the tools that are installed for ``place``."""
    from verify.commands.usual import usual_commands

    def is_installed(program: str) -> bool:
        if shutil.which(program):
            return True
        from verify.run.copy.venv import find_venv

        venv = find_venv([Path(place.checkout), Path(place.project)], ".", os.environ)
        return venv is not None and (venv / "bin" / program).exists()

    return next(usual_commands(files, kind, is_installed), None)


def usual_checks(workspace: Workspace, place: Place) -> list[str]:
    """Return one for each kind that the project has, and its tests last."""
    kinds: tuple[Kind, ...] = ("lint", "types", "build", "tests")
    found = (usual_check(workspace, place, kind) for kind in kinds)
    return list(dict.fromkeys(filter(None, found)))
