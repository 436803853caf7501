"""Checks of what the package needs beside itself: Git and its libraries."""

import re
import shutil
from collections.abc import Iterator
from importlib import metadata

from mesh import __version__
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home

REINSTALL = "Install dialog-mesh again, with its dependencies."


def needs(_: Home) -> Iterator[Finding]:
    has_git, missing = shutil.which("git"), [name for name in _libraries() if not _is_there(name)]
    if not has_git:
        yield Finding("package", "problem", "there is no `git` on the PATH", "Install Git.")
    if missing:
        yield Finding("package", "problem", f"it lacks {', '.join(missing)}", REINSTALL)
    elif has_git:
        yield Finding("package", "ok", f"dialog-mesh {__version__}, with Git and its libraries")


def _libraries() -> list[str]:
    try:
        required = metadata.requires("dialog-mesh") or []
    except metadata.PackageNotFoundError:
        return []
    return [re.split(r"[^\w.-]", line)[0] for line in required if ";" not in line]


def _is_there(name: str) -> bool:
    return any(True for _ in metadata.distributions(name=name))
