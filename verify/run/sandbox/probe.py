"""Find this machine's sandbox, and rely on it only once it has been seen to confine."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from verify.run.sandbox import bubblewrap, seatbelt
from verify.run.sandbox.toolchains import system_folders
from verify.run.sandbox.view import NoSandbox, Sandbox, View

_SECONDS = 20
_ESCAPES = """
import _socket, sys
room, shown, hidden, port = sys.argv[1:]
attempts = {
    "write its own files": lambda: open(room + "/file", "w"),
    "write outside": lambda: open(shown + "/file", "w"),
    "read a hidden file": lambda: open(hidden + "/file"),
    "reach a local port": lambda: _socket.socket().connect(("127.0.0.1", int(port))),
    "reach a local socket": lambda: _socket.socket(_socket.AF_UNIX).connect(hidden + "/socket"),
}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except OSError:
        pass
"""


def find_sandbox(environ: Mapping[str, str], checkout: Path | None = None) -> Sandbox:
    """Return a sandbox that works, or raise `NoSandbox`."""
    system = sys.platform
    sandbox: Sandbox
    if system == "linux":
        sandbox = found = bubblewrap.find(environ, checkout)
        fix = bubblewrap.how_to_mend(found)
    elif system == "darwin":
        sandbox, fix = seatbelt.find(), seatbelt.HOW_TO_MEND
    else:
        raise NoSandbox("there is none for this system", "Run Dialog Mesh on Linux or macOS")
    _require_confinement(sandbox, fix)
    return sandbox


@cache
def _require_confinement(sandbox: Sandbox, fix: str) -> None:
    """Raise `NoSandbox` unless ``sandbox`` confines a probe.

    A failure isn't cached, so a daemon notices when the person has mended it.
    """
    try:
        done = _try_to_escape(sandbox)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoSandbox(f"{sandbox.name} fails here ({str(error)[:150]})", fix) from None
    could = done.stdout.splitlines()
    if done.returncode or could[:1] != ["write its own files"]:
        said = done.stderr.strip().partition("\n")[0] or f"exit {done.returncode}"
        raise NoSandbox(f"{sandbox.name} fails here ({said[:150]})", fix)
    if could[1:]:
        cause = f"{sandbox.name} doesn't confine here (a program could {could[1]})"
        raise NoSandbox(cause, f"Install your system's own {sandbox.name}")


def _try_to_escape(sandbox: Sandbox) -> "subprocess.CompletedProcess[str]":
    with (
        # A socket's path must be short, which that of TMPDIR may not be.
        tempfile.TemporaryDirectory(prefix="mesh-probe-", dir="/tmp") as name,
        socket.create_server(("127.0.0.1", 0)) as port,
        socket.socket(socket.AF_UNIX) as local,
    ):
        room, shown, hidden = (Path(name, part).resolve() for part in ("room", "shown", "hidden"))
        for folder in (room, shown, hidden):
            folder.mkdir()
        (hidden / "file").touch()
        local.bind(str(hidden / "socket"))
        local.listen()
        python = os.path.realpath(sys.executable)
        ours = {Path(sys.base_prefix).resolve(), Path(python).parent}
        view = View(room, (*system_folders(), *ours, shown))
        places = map(str, (room, shown, hidden, port.getsockname()[1]))
        return subprocess.run(
            sandbox.around(view, [python, "-I", "-S", "-c", _ESCAPES, *places]),
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
            check=False,
        )
