"""Run a command so that none of its processes outlives it, or the verifier.

Run as ``warden.py PROGRAM ARGUMENT...``. The end of stdin ends the command: either its time is up,
or the verifier has died.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(*argv: str) -> int:
    if sys.platform == "linux":
        # A server that a test detaches then becomes our child instead of init's.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.nice(10)
    # It stays in our session, by which the verifier finds it if we are killed.
    child = subprocess.Popen(argv, stdin=subprocess.DEVNULL, process_group=0)

    def watch_verifier() -> None:
        os.read(0, 1)
        _kill_group(child.pid)

    signal.signal(signal.SIGTERM, lambda *_: _kill_group(child.pid))
    threading.Thread(target=watch_verifier, daemon=True).start()
    status = child.wait()
    _kill_group(child.pid)
    _end_descendants()
    return status if status >= 0 else 128 - status


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _end_descendants() -> None:
    with suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            import psutil

            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            os.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
