"""Notice an upgrade, in a process that the user started and that can't replace itself."""

import re
from pathlib import Path

import mesh
from scanner.errors import MeshError


def require_current(next_step: str) -> None:
    """Raise if the package has been upgraded or removed under this process.

    Two versions would take turns to read every note again and to end each other's embedder.
    """
    try:
        source = Path(mesh.__file__).read_text(encoding="utf-8")
    except FileNotFoundError:
        raise MeshError(f"the package was moved or removed. {next_step}") from None
    found = re.search(r'__version__ = "(.+)"', source)
    if found and found[1] != mesh.__version__:
        raise MeshError(f"{found[1]} has replaced {mesh.__version__}. {next_step}")
