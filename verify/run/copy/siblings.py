"""Let a copy reach the projects that its manifests name by a path such as ``../lib``."""

import os
import posixpath
import re
import stat
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from verify.files.credentials import is_credential
from verify.files.file_types import SOURCE
from verify.files.tree import CACHES
from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.contents import Folder, Link, entry_at, folder_at, put

_MANIFEST = re.compile(
    r"Cargo\.toml|go\.(?:mod|work)|package\.json|pnpm-workspace\.yaml|tsconfig[\w.-]*\.json"
    r"|pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|requirements[\w.-]*\.txt"
    r"|CMakeLists\.txt|Makefile|[Jj]ustfile|pom\.xml|(?:settings|build)\.gradle(?:\.kts)?"
    r"|.+\.(?:[cf]sproj|sln)|Gemfile|composer\.json|mix\.exs|Package\.swift"
)
_UPWARD_PATH = r"(?<![\w./])(?:\./)?((?:\.\./)++[\w@][\w.@+/-]*+)"
_MOST = 50
_MOST_FILES = 100_000
_LARGEST_COPIED = 16 * 1024 * 1024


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


def add_siblings(contents: Folder, copy: CleanCopy, siblings: Sequence[Path]) -> list[Path]:
    """Copy each sibling, since a build writes into the projects that it depends on.

    Return what the copies link to instead: installed dependencies, and large files.
    """
    checkout = copy.originals[0]
    linked = []
    for top in sorted({_with_its_workspace(checkout, sibling) for sibling in siblings}):
        place = folder_at(contents, copy.name_of(copy.root / os.path.relpath(top, checkout)))
        if place is None or place:
            continue
        for path in files_of(top):
            name = path.relative_to(top)
            if _is_withheld(name):
                continue
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= _LARGEST_COPIED:
                put(place, name.as_posix(), entry_at(str(path)))
            else:
                put(place, name.as_posix(), Link(str(path)))
                linked.append(path)
    return linked


def files_of(project: Path) -> list[Path]:
    """List a sibling's files, build output included. Its dependencies count as one entry."""
    found: list[Path] = []
    pending = [project]
    while pending and len(found) < _MOST_FILES:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                path = Path(entry.path)
                if entry.name in ("node_modules", ".venv"):
                    found.append(path)
                elif entry.name in CACHES or entry.name == ".git":
                    continue
                elif not entry.is_dir(follow_symlinks=False):
                    found.append(path)
                elif not (path / "CACHEDIR.TAG").exists():
                    pending.append(path)
    return sorted(found)


def credentials_of(siblings: Sequence[Path]) -> list[Path]:
    """List the siblings' credential files, for the sandbox to hide.

    An installed link may lead a run to a sibling itself.
    """
    return [
        path
        for sibling in siblings
        for path in files_of(sibling)
        if _is_withheld(path.relative_to(sibling)) and not path.is_symlink()
    ]


def _is_withheld(name: Path) -> bool:
    """Say whether a sibling's file is a credential.

    Code may be named `auth` or `secrets` and hold nothing secret.
    """
    return is_credential(name.name) and not name.name.endswith(SOURCE)


def _with_its_workspace(checkout: Path, sibling: Path) -> Path:
    """Return the outermost project that holds ``sibling`` but not ``checkout``."""
    around = [folder for folder in sibling.parents if not checkout.is_relative_to(folder)]
    return next((folder for folder in reversed(around) if _manifests_in(folder)), sibling)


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
