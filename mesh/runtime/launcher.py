"""The ``mesh`` that agents find on their PATH, and that the status line runs."""

import contextlib
import shlex
import sys
from pathlib import Path

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.statusline import mesh_statusline
from scanner.files import write_atomically


def launcher_file(home: Home) -> Path:
    return home.bin / "mesh"


def write_launcher(home: Home) -> None:
    path = launcher_file(home)
    statusline = [sys.executable, "-I", "-S", mesh_statusline.__file__, str(home.root)]
    script = (
        "#!/bin/sh\n"
        f"export MESH_HOME={shlex.quote(str(home.root))}\n"
        f'[ "$*" != statusline ] || exec {shlex.join(statusline)}\n'
        f'exec {shlex.join(processes.command("mesh"))} "$@"\n'
    )
    with contextlib.suppress(OSError, ValueError):
        if path.read_text(encoding="utf-8") == script:
            return
    write_atomically(path, script, 0o700)
