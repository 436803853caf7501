"""Start a dead sidecar again. An idle session fires no hook that would, and gets no wake."""

import contextlib
import fcntl
from dataclasses import replace

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.sessions import find_session


def revive_sidecars(home: Home) -> None:
    """Take each free lock of a live session, and hand it on as the hook client does."""
    for path in home.run.glob("sidecar-*.lock"):
        with contextlib.suppress(BlockingIOError, FileNotFoundError), path.open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            client = path.stem.removeprefix("sidecar-")
            if session := find_session(home, client):
                own = replace(home, agent_folders=session.agent_folders)
                processes.spawn(own, "mesh.sidecar", client, lock=lock.fileno())
