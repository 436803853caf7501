"""Write one runner's report, and where a process imported its code from."""

from __future__ import annotations

import contextlib
import json
import os
import sys
from typing import Any

# A wrapper such as tox may itself depend on a released version of the project.
_runs_tests = "MESH_REPORTS" not in os.environ


def begin() -> str | None:
    """Return the path of this runner's report, less its suffix. An inner runner gets none."""
    global _runs_tests  # noqa: PLW0603
    folder = os.environ.pop("MESH_REPORTS", None)
    if not folder:
        return None
    _runs_tests = True
    stem = _new_stem(folder)
    _write(f"{stem}.started", {})
    return stem


def experiment(stem: str) -> dict[str, list[str]]:
    """Return the ``tests`` that are wanted, with their ``files``. Both may be empty."""
    try:
        with open(os.path.join(os.path.dirname(stem), "experiment"), encoding="utf-8") as file:
            return dict(json.load(file))
    except FileNotFoundError:
        return {"tests": [], "files": []}


def finish(stem: str, **fields: object) -> None:
    _write(f"{stem}.json", fields)
    # A script may start another runner in this process.
    os.environ["MESH_REPORTS"] = os.path.dirname(stem)


def write_origins(places: dict[str, Any]) -> None:
    """Write down where this process imported its code from.

    Every process does this as it ends, since tests may run in workers or in subprocesses.
    """
    if not (_runs_tests or sys.prefix.startswith(places["scratch"])):
        return
    with contextlib.suppress(OSError):
        stem = _new_stem(os.path.join(places["scratch"], "reports"))
        _write(f"{stem}.origins", origins(places))


def _new_stem(folder: str) -> str:
    return os.path.join(folder, os.urandom(6).hex())


def _write(path: str, content: object) -> None:
    with open(path, "w", encoding="utf-8") as file:
        json.dump(content, file)


def origins(places: dict[str, Any]) -> dict[str, list[str]]:
    """What was imported from outside the copy: the checkout's files, and installed packages."""
    roots = [root + os.sep for root in places["originals"]]
    scratch = places["scratch"]
    ours = (scratch, os.path.dirname(__file__), os.path.dirname(os.__file__))
    leaks, packages = [], set()
    for file in imported_files():
        site, is_installed, rest = file.partition("-packages/")
        if is_installed and site.endswith(("/site", "/dist")):
            packages.add(site + is_installed + rest.partition("/")[0])
        elif not file.startswith(ours) and any(
            file.startswith(root) and "/bin/" not in file[len(root) - 1 :] for root in roots
        ):
            leaks.append(file)
    installed = (path for path in map(os.path.realpath, packages) if not path.startswith(scratch))
    return {"leaks": leaks, "installed": sorted(installed)}


def imported_files() -> list[str]:
    # Asking a lazy module for an attribute would import it.
    files = (
        object.__getattribute__(module, "__dict__").get("__file__")
        for module in list(sys.modules.values())
        if issubclass(type(module), type(sys))
    )
    return [file for file in files if isinstance(file, str)]
