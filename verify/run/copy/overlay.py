"""Files to put into a copy in place of the checkout's, or to leave out of it."""

import hashlib
import os
import posixpath
from collections.abc import Sequence
from dataclasses import dataclass

from verify.files.tree import digest
from verify.run.copy.clean_copy import CleanCopy, remove
from verify.run.copy.files import make_folders

_LINK = "120000"
_PROGRAM = "100755"


@dataclass(frozen=True, slots=True)
class Replacement:
    name: str
    content: bytes | None
    """None leaves the file out."""
    mode: str = "100644"
    """As Git writes it."""


def tree_with(tree: str, overlay: Sequence[Replacement]) -> str:
    """Name the tree that ``overlay`` makes of ``tree``."""
    if not overlay:
        return tree
    parts = [
        (file.name, file.mode, file.content and hashlib.sha256(file.content).hexdigest())
        for file in overlay
    ]
    return digest(repr((tree, parts)))


def lay_over(copy: CleanCopy, overlay: Sequence[Replacement]) -> None:
    for file in overlay:
        path = copy.root / file.name
        if path.parent.resolve() == path.parent:
            remove(path)
            _remove_empty_folders(copy, posixpath.dirname(file.name))
    for file in overlay:
        path, folder = copy.root / file.name, posixpath.dirname(file.name)
        if file.content is None or folder not in make_folders(copy, [folder]):
            continue
        if file.mode == _LINK:
            path.symlink_to(os.fsdecode(file.content))
        else:
            path.write_bytes(file.content)
            path.chmod(0o755 if file.mode == _PROGRAM else 0o644)


def _remove_empty_folders(copy: CleanCopy, folder: str) -> None:
    """To Python, an empty folder is still a package."""
    while folder:
        try:
            (copy.root / folder).rmdir()
        except OSError:
            return
        folder = posixpath.dirname(folder)
