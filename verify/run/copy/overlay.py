"""Files to put into a copy in place of the checkout's, or to leave out of it."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from verify.files.tree import name_of
from verify.run.copy.contents import Folder, Link, Text, drop, put

_LINK = "120000"
_PROGRAM = "100755"


@dataclass(frozen=True, slots=True)
class Replacement:
    name: str
    content: bytes | None
    """None leaves the file out."""
    mode: str = "100644"
    """As Git writes it."""


def tree_with(hashes: Mapping[str, str], overlay: Sequence[Replacement]) -> str:
    """Name the tree that ``overlay`` makes, as a checkout with those files would be named."""
    if not overlay:
        return name_of(hashes)
    laid = dict(hashes)
    for file in overlay:
        if file.content is None:
            laid.pop(file.name, None)
        elif file.mode == _LINK:
            laid[file.name] = f"link {os.fsdecode(file.content)}"
        else:
            mark = "x" if file.mode == _PROGRAM else ""
            laid[file.name] = hashlib.sha256(file.content).hexdigest()[:32] + mark
    return name_of(dict(sorted(laid.items())))


def lay_over(tree: Folder, overlay: Sequence[Replacement]) -> None:
    # To Python an empty folder is still a package, so those go too.
    for file in overlay:
        drop(tree, file.name)
    for file in overlay:
        if file.content is None:
            continue
        if file.mode == _LINK:
            put(tree, file.name, Link(os.fsdecode(file.content)))
        else:
            put(tree, file.name, Text(file.content, 0o755 if file.mode == _PROGRAM else 0o644))
