"""Notice when the tests imported some other version of the project than the copy's."""

import json
from contextlib import suppress
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.venv import snapshots


def foreign_code(copy: CleanCopy, is_confined: bool) -> str | None:
    """Return a file of the checkout, or an installed snapshot of it, that a process imported."""
    installed: set[Path] = set()
    for report in copy.reports.glob("*.origins"):
        with suppress(OSError, ValueError, LookupError, TypeError):
            origins = json.loads(report.read_bytes()) if report.is_file() else {}
            # In the sandbox the checkout's own path leads to the copy.
            if origins["leaks"] and not is_confined:
                return str(origins["leaks"][0])
            installed.update(map(Path, origins["installed"]))
    for packages in sorted({package.parent for package in installed}):
        for name in snapshots(packages, copy):
            if packages / name in installed:
                return str(packages / name)
    return None
