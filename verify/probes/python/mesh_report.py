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
        json.dump(fields, file)


def leaked_modules() -> list[str]:
    """Source files that were imported from the user's checkout rather than from the copy."""
    places = json.loads(os.environ.get("MESH_PLACES", "{}"))
    roots = tuple(root + os.sep for root in places.get("roots", ()))
    ours = (places.get("room", ""), os.path.dirname(__file__), os.path.dirname(os.__file__))
    files = (
        object.__getattribute__(module, "__dict__").get("__file__")
        for module in list(sys.modules.values())
        if issubclass(type(module), type(sys))
    )
    return [
        file
        for file in files
        if isinstance(file, str)
        and file.startswith(roots)
        and not file.startswith(ours)
        and not any(part in file for part in ("/site-packages/", "/bin/"))
    ]
