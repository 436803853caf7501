"""The ``mesh`` that agents find on their PATH."""

import contextlib
import shlex

from mesh import processes
from mesh.home import Home
from scanner.files import write_atomically


def write_launcher(home: Home) -> None:
    path = home.bin / "mesh"
    script = (
        "#!/bin/sh\n"
        f"export MESH_HOME={shlex.quote(str(home.root))}\n"
        f'exec {shlex.join(processes.command("mesh"))} "$@"\n'
    )
    with contextlib.suppress(OSError, ValueError):
        if path.read_text(encoding="utf-8") == script:
            return
    write_atomically(path, script, 0o700)
