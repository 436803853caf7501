"""Run a command so that none of its processes outlives it, or the verifier.

Run as ``warden.py ROOM PROGRAM ARGUMENT...``. A byte on stdin asks for the end. The end of stdin
means that the verifier has died, so the copy is removed as well.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36


def main(room: str, *argv: str) -> int:
    if sys.platform == "linux":
        # A server that a test detaches then becomes our child instead of init's.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.nice(10)
    try:
        child = subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        sys.stderr.write(f"{argv[0]}: command not found ({error.strerror})\n")
        return 127
    abandoned = threading.Event()

    def watch_verifier() -> None:
        if not os.read(0, 1):
            abandoned.set()
        _kill_group(child.pid)

    signal.signal(signal.SIGTERM, lambda *_: _kill_group(child.pid))
    threading.Thread(target=watch_verifier, daemon=True).start()
    status = child.wait()
    _kill_group(child.pid)
    _end_descendants()
    if abandoned.is_set():
        shutil.rmtree(room, ignore_errors=True)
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
