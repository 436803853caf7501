"""Write one runner's report."""

from __future__ import annotations

import json
import os
import sys


def claim_folder() -> str | None:
    """The folder for reports, unless an outer runner has taken it."""
    return os.environ.pop("MESH_REPORTS", None)


def write(folder: str, **fields: object) -> None:
    path = os.path.join(folder, f"{os.urandom(6).hex()}.json")
    with open(path, "w", encoding="utf-8") as file:
        json.dump({**fields, **origins()}, file)


def origins() -> dict[str, list[str]]:
    """What was imported from outside the copy: the checkout's files, and installed packages."""
    places = json.loads(os.environ.get("MESH_PLACES", "{}"))
    roots = [root + os.sep for root in places.get("roots", ())]
    room = places.get("room", "")
    ours = (room, os.path.dirname(__file__), os.path.dirname(os.__file__))
    leaks, packages = [], set()
    for file in imported_files():
        site, is_installed, rest = file.partition("-packages/")
        if is_installed and site.endswith(("/site", "/dist")):
            packages.add(site + is_installed + rest.partition("/")[0])
        elif not file.startswith(ours) and any(
            file.startswith(root) and "/bin/" not in file[len(root) - 1 :] for root in roots
        ):
            leaks.append(file)
    installed = (path for path in map(os.path.realpath, packages) if not path.startswith(room))
    return {"leaks": leaks, "installed": sorted(installed)}


def imported_files() -> list[str]:
    # Asking a lazy module for an attribute would import it.
    files = (
        object.__getattribute__(module, "__dict__").get("__file__")
        for module in list(sys.modules.values())
        if issubclass(type(module), type(sys))
    )
    return [file for file in files if isinstance(file, str)]
