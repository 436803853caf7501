"""Let a copy reach the projects that its manifests name by a path such as ``../lib``."""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from verify.copy.clean_copy import CleanCopy

_MANIFEST = re.compile(
    r"Cargo\.toml|go\.(?:mod|work)|package\.json|pnpm-workspace\.yaml|tsconfig[\w.-]*\.json"
    r"|pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|requirements[\w.-]*\.txt"
    r"|CMakeLists\.txt|Makefile|[Jj]ustfile|pom\.xml|(?:settings|build)\.gradle(?:\.kts)?"
    r"|.+\.(?:[cf]sproj|sln)|Gemfile|composer\.json|mix\.exs|Package\.swift"
)
_UPWARD_PATH = r"(?<![\w./])(?:\./)?((?:\.\./)++[\w@][\w.@+/-]*+)"
_MOST = 50


def find_siblings(checkout: Path, files: Iterable[str]) -> list[Path]:
    """Return the folders outside ``checkout`` that it depends on, and that those depend on."""
    siblings: list[Path] = []
    pending = [checkout / name for name in files if _MANIFEST.fullmatch(posixpath.basename(name))]
    while pending and len(siblings) < _MOST:
        for folder in _named_in(pending.pop()):
            is_outside = not (folder.is_relative_to(checkout) or checkout.is_relative_to(folder))
            if is_outside and folder not in siblings and (manifests := _manifests_in(folder)):
                siblings.append(folder)
                pending += manifests
    return sorted(siblings)


def depth_for(checkout: Path, siblings: Sequence[Path]) -> int:
    """How far above the checkout the siblings' paths part from its own."""
    shared = Path(os.path.commonpath([checkout.parent, *siblings]))
    return len(checkout.parts) - len(shared.parts)


def link_siblings(copy: CleanCopy, siblings: Sequence[Path]) -> None:
    """Link each from where its path parts from the checkout's, to keep its workspace round it."""
    checkout = copy.originals[0]
    for sibling in siblings:
        top = branch_of(checkout, sibling)
        link = Path(os.path.normpath(copy.root / os.path.relpath(top, checkout)))
        with suppress(FileExistsError):
            link.symlink_to(top)


def branch_of(checkout: Path, sibling: Path) -> Path:
    """Return the outermost folder that holds ``sibling`` but not ``checkout``."""
    shared = Path(os.path.commonpath([checkout, sibling]))
    return shared / sibling.relative_to(shared).parts[0]


def _named_in(manifest: Path) -> list[Path]:
    if not manifest.is_file():
        return []
    text = manifest.read_text(encoding="utf-8", errors="replace").replace("\\", "/")
    folders = []
    for written in re.findall(_UPWARD_PATH, text):
        path = Path(os.path.normpath(manifest.parent / written))
        folders.append(path.parent if os.path.isfile(path) else path)
    return folders


def _manifests_in(folder: Path) -> list[Path]:
    try:
        return [path for path in folder.iterdir() if _MANIFEST.fullmatch(path.name)]
    except OSError:
        return []
