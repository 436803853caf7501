"""Keep the objects of snapshots, each only once.

All objects lie in one pool. A snapshot's store is a folder beside it that borrows from the pool,
and lists the objects that it needs.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from shutil import rmtree

from scanner.files import write_atomically
from verify.proof.snapshots.shadow import Shadow

_POOL = "objects"
_LIST = "info/needed"


def keep_objects(shadow: Shadow, store: Path) -> None:
    """Save the objects that were written in ``shadow``, for a later one to borrow."""
    objects = shadow.folder / "objects"
    names = [str(path.relative_to(objects)) for path in objects.glob("??/*")]
    write_atomically(store / _LIST, "\n".join(names))
    write_atomically(store / "info/alternates", f"../{_POOL}\n")
    for name in names:
        pooled = store.parent / _POOL / name
        if pooled.exists():
            pooled.touch()
        else:
            write_atomically(pooled, (objects / name).read_bytes())


def sweep_stores(folder: Path, needed: Collection[str], before: float) -> None:
    """Delete the stores that aren't ``needed``, then the objects that no store lists.

    Whatever is newer than ``before`` stays, since it may be about to be recorded.
    """
    listed: set[str] = set()
    for store in folder.glob("*"):
        if store.name not in (_POOL, *needed) and store.stat().st_mtime < before:
            rmtree(store, ignore_errors=True)
        with suppress(FileNotFoundError):
            listed.update((store / _LIST).read_text(encoding="utf-8").split())
    for path in (folder / _POOL).glob("??/*"):
        if f"{path.parent.name}/{path.name}" not in listed and path.stat().st_mtime < before:
            path.unlink()
