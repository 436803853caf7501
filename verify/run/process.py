"""Start a command under the warden, and keep the end of what it prints."""

import os
import selectors
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

_WARDEN = Path(__file__).parent.parent / "runners" / "probes" / "warden.py"

STOP_IF_CANCELLED: ContextVar[Callable[[], None]] = ContextVar("stop", default=lambda: None)
"""Called while a command runs. It raises once nobody wants the result any more."""


@dataclass(frozen=True, slots=True)
class Exit:
    code: int | None
    """None after a timeout."""
    output: str


def run_to_end(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], room: Path, deadline: float, keep: int
) -> Exit:
    """Run ``argv`` until it ends or the monotonic ``deadline`` passes."""
    with subprocess.Popen(
        [sys.executable, "-I", "-B", _WARDEN, room, *argv],
        cwd=cwd,
        env=env,
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as warden:
        assert warden.stdin and warden.stdout
        try:
            output, in_time = _read(warden, warden.stdout.fileno(), deadline, keep)
        finally:
            with suppress(BrokenPipeError):
                warden.stdin.write(b"\n")
            warden.wait()
    return Exit(warden.returncode if in_time else None, output.decode(errors="replace"))


def _read(
    warden: "subprocess.Popen[bytes]", pipe: int, deadline: float, keep: int
) -> tuple[bytearray, bool]:
    output = bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while (left := deadline - time.monotonic()) > 0:
            STOP_IF_CANCELLED.get()()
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
