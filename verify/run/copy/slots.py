"""Keep a project's copy between runs, and lend it to one run at a time."""

import os
import re
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from scanner.errors import Busy
from scanner.files import locked, mtime_ns
from verify.files.tree import digest
from verify.run.copy.mirror import remove

_KEPT = 8
_KEPT_NS = 14 * 24 * 3600 * 10**9


def plain_folder(cache: Path) -> Path:
    """Return ``cache`` if copies can go there, else a private stand-in with a plain path.

    Makefiles break on a space in their path, and servers refuse files below a hidden folder.
    """
    if re.fullmatch(r"(?:/[\w@+-][\w.@+-]*)+", str(cache), re.ASCII):
        return cache
    # Unlike /tmp it is on disk, and it doesn't depend on who started us.
    return Path("/var/tmp").resolve() / f"mesh-{os.getuid()}-{digest(str(cache))[:12]}"


@contextmanager
def take_slot(store: Path, purpose: str) -> Iterator[Path]:
    """Yield the first free folder that has served ``purpose``, or a new one.

    Its path stays the same, as compilers' caches need.
    """
    _make_private(store.parent)
    store.mkdir(exist_ok=True)
    with ExitStack() as stack:
        for number in count():
            slot = store.resolve() / f"copy-{digest(purpose)[:12]}{number}"
            with suppress(Busy):
                stack.enter_context(locked(slot.with_suffix(".lock"), timeout=0))
                break
        slot.mkdir(exist_ok=True)
        os.utime(slot)
        _remove_unused(store)
        yield slot


def _remove_unused(store: Path) -> None:
    used = {slot: mtime_ns(slot) or 0 for slot in store.glob("copy-*") if slot.is_dir()}
    newest = sorted(used, key=used.__getitem__)[-_KEPT:]
    for slot in used:
        if slot not in newest or time.time_ns() - used[slot] > _KEPT_NS:
            with suppress(Busy, OSError), locked(slot.with_suffix(".lock"), timeout=0):
                remove(slot)


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    is_in_shared_folder = folder.parent.stat().st_mode & stat.S_ISVTX
    if is_in_shared_folder and folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
