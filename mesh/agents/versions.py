"""Check that an agent's program is there, and no older than the one that we test with."""

import os
import re
import shutil
import subprocess
import tempfile

from mesh.client.mesh_hook import FOLDER_VARIABLES
from mesh.runtime.diagnostics import Finding

_SECONDS = 20


def examine_version(check: str, program: str, title: str, tested: str) -> Finding:
    binary = shutil.which(program)
    if not binary:
        fix = f"Install {title}. If you start it some other way, ignore this."
        return Finding(check, "warning", f"there is no `{program}` on the PATH", fix)
    found = _version_of(binary)
    if not found:
        return Finding(check, "warning", f"{binary} names no version", f"Reinstall {title}.")
    if _numbers(found) < _numbers(tested):
        message = f"{title} {found} is older than {tested}, the one we test with"
        return Finding(check, "warning", message, f"Update {title}.")
    return Finding(check, "ok", f"{title} {found}")


def _version_of(binary: str) -> str | None:
    """Ask a client for its version.

    Some clients leave files in their folder even for this, so they get a scratch one.
    """
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            done = subprocess.run(
                [binary, "--version"],
                env=os.environ | dict.fromkeys(FOLDER_VARIABLES, scratch),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
                check=False,
            )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(r"\d+\.\d+\.\d+", done.stdout)
    return found[0] if found else None


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]
