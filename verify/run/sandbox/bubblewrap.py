"""Find a bubblewrap that works on this machine."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path

ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
_PROBE_SECONDS = 10


class NoSandbox(Exception):
    """The message says why."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.fix = fix


def find_bubblewrap(environ: Mapping[str, str], checkout: Path | None = None) -> str:
    """Return the program's path, or raise `NoSandbox`. One inside ``checkout`` doesn't count."""
    if sys.platform != "linux":
        raise NoSandbox("there is none on this system", "Name a plain check")
    folders = [
        folder
        for folder in environ.get("PATH", os.defpath).split(os.pathsep)
        if os.path.isabs(folder) and not (checkout and Path(folder).is_relative_to(checkout))
    ]
    program = shutil.which("bwrap", path=os.pathsep.join(folders))
    if program is None:
        fix = "Install it (`sudo apt install bubblewrap`, or the same name in dnf or conda-forge)"
        raise NoSandbox("bubblewrap isn't installed", fix)
    _try_out(program)
    return program


@cache
def _try_out(program: str) -> None:
    """Some systems forbid user namespaces, which only a run shows. A failure isn't cached."""
    mounts = ("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc")
    try:
        done = subprocess.run(
            [program, *ISOLATION, *mounts, "/bin/sh", "-c", ":"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
            check=False,
        )
        if done.returncode == 0:
            return
        said = os.fsdecode(done.stderr).strip().partition("\n")[0] or f"exit {done.returncode}"
    except (OSError, subprocess.TimeoutExpired) as error:
        said = str(error)
    fix = "Allow it to use unprivileged user namespaces (on Ubuntu, by an AppArmor profile)"
    raise NoSandbox(f"bubblewrap fails here ({said[:150]})", fix)
