"""Tie a child's life to its parent's, which holds the other end of its standard input."""

import contextlib
import os
import threading

from mesh.runtime import processes
from mesh.runtime.home import Home


def end_with_parent(home: Home) -> None:
    def watch() -> None:
        os.read(0, 1)
        with contextlib.suppress(OSError):
            processes.unregister(home)
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()
