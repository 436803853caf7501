"""Start a command under the warden, and keep the end of what it prints."""

import os
import selectors
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from verify.run.watchers import tell_watchers

_WARDEN = Path(__file__).parent.parent / "runners" / "probes" / "warden.py"
# What our own interpreter may need in order to start.
_WARDENS_VARIABLES = ("PATH", "LD_LIBRARY_PATH")


@dataclass(frozen=True, slots=True)
class Exit:
    code: int | None
    """None after a timeout."""
    output: str


def run_to_end(argv: Sequence[str], step: str, deadline: float, keep: int) -> Exit:
    """Run ``argv`` until it ends or the monotonic ``deadline`` passes."""
    with subprocess.Popen(
        [sys.executable, "-I", "-B", _WARDEN, *argv],
        cwd="/",
        env={name: os.environ[name] for name in _WARDENS_VARIABLES if name in os.environ},
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as warden:
        assert warden.stdin
        try:
            output, in_time = _read(warden, step, deadline, keep)
        finally:
            warden.stdin.close()
            if warden.wait() < 0:
                _end_session(warden.pid)
    return Exit(warden.returncode if in_time else None, output.decode(errors="replace"))


def _read(
    warden: "subprocess.Popen[bytes]", step: str, deadline: float, keep: int
) -> tuple[bytearray, bool]:
    assert warden.stdout
    output, pipe = bytearray(), warden.stdout.fileno()
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0:
            tell_watchers(step)
            if not selector.select(min(left, 0.5)):
                # Where there is no subreaper, a detached process may hold the pipe open.
                if warden.poll() is not None:
                    break
            elif block := os.read(pipe, 1 << 16):
                output += block
                del output[: max(len(output) - keep, 0)]
            else:
                break
    return output, left > 0


def _end_session(leader: int) -> None:
    """End what a killed warden has left, with all that it started."""
    for process in psutil.process_iter():
        with suppress(OSError, psutil.Error):
            if os.getsid(process.pid) == leader:
                for member in (*process.children(recursive=True), process):
                    member.kill()
