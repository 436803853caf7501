"""How much of the machine a model takes."""

import contextlib
import ctypes
import os
import sys

_MOST_THREADS = 4


def thread_count() -> int:
    """Leave half of the cores to the person's own programs."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min(cores // 2, _MOST_THREADS))


def return_freed_memory() -> None:
    """Hand freed memory back to the system.

    Parsing a large vocabulary leaves glibc holding some 150 MB that nothing uses.
    """
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):
            ctypes.CDLL(None).malloc_trim(0)
