"""The variables that a worker's client starts with."""

import os
from collections.abc import Mapping
from pathlib import Path

from mesh.runtime.home import Home
from verify.run.copy.venv import editable_folders, find_venv


def worker_environ(home: Home, project: Path, environ: Mapping[str, str]) -> dict[str, str]:
    """Return ``environ``, changed so that a worker's own test runs import its worktree.

    After ``pip install -e .``, Python imports the main checkout from wherever it is started.
    """
    path = environ.get("PATH", os.defpath)
    folders = _imported_folders(project, environ)
    if not folders:
        return {**environ, "PATH": f"{path}{os.pathsep}{home.bin}"}
    # They stay relative, since a daemon that the worker starts runs other checkouts' tests too.
    python_path = os.pathsep.join(filter(None, [*folders, environ.get("PYTHONPATH")]))
    # Our launcher goes first, since it ignores PYTHONPATH. The project may be a library of ours.
    return {**environ, "PATH": f"{home.bin}{os.pathsep}{path}", "PYTHONPATH": python_path}


def _imported_folders(project: Path, environ: Mapping[str, str]) -> list[str]:
    """Return the project's folders that its environment imports from, relative to the project."""
    venv = find_venv([project], ".", environ)
    if venv is None:
        return []
    folders = [folder.resolve() for folder in editable_folders(venv)]
    return [str(one.relative_to(project)) for one in folders if one.is_relative_to(project)]
