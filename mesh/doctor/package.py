"""Checks of what the package needs beside itself: Git and its libraries."""

import re
import shutil
from collections.abc import Iterator
from importlib import metadata

from mesh import __version__
from mesh.runtime.diagnostics import Finding
from mesh.runtime.home import Home
from scanner.git import NEEDED_VERSION, why_git_is_too_old

REINSTALL = "Install dialog-mesh again, with its dependencies."


def needs(_: Home) -> Iterator[Finding]:
    has_git, missing = shutil.which("git"), [name for name in _libraries() if not _is_there(name)]
    if not has_git:
        yield Finding("package", "problem", "there is no `git` on the PATH", "Install Git.")
    if old := has_git and why_git_is_too_old():
        yield Finding("package", "problem", str(old), "")
    if missing:
        yield Finding("package", "problem", f"it lacks {', '.join(missing)}", REINSTALL)
    elif has_git and not old:
        git = f"Git {'.'.join(map(str, NEEDED_VERSION))} or later"
        yield Finding("package", "ok", f"dialog-mesh {__version__}, with its libraries and {git}")


def _libraries() -> list[str]:
    try:
        required = metadata.requires("dialog-mesh") or []
    except metadata.PackageNotFoundError:
        return []
    return [re.split(r"[^\w.-]", line)[0] for line in required if ";" not in line]


def _is_there(name: str) -> bool:
    return any(True for _ in metadata.distributions(name=name))
