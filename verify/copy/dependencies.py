"""Find a project's ``node_modules`` folders, and overlay them."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from verify.copy.clean_copy import CleanCopy

_CACHES = (".cache", ".vite", ".tmp")


def find_modules(roots: Sequence[Path], names: Sequence[str]) -> dict[str, Path]:
    """The installed folder of each package, by its place in the checkout."""
    packages = {".", *(os.path.dirname(n) for n in names if n.endswith("/package.json"))}
    places = sorted(f"{package}/node_modules" for package in packages)
    for root in roots:
        if found := {place: root / place for place in places if (root / place).is_dir()}:
            return found
    return {}


def overlay_modules(source: Path, target: Path, room: CleanCopy) -> None:
    if target.is_symlink():
        target.unlink()
    target.mkdir(parents=True, exist_ok=True)
    for entry in source.iterdir():
        link = target / entry.name
        if entry.name.startswith(_CACHES) or os.path.lexists(link):
            continue
        if entry.is_symlink():
            real = entry.resolve()
            is_workspace = "node_modules" not in real.parts
            link.symlink_to((is_workspace and room.moved(real)) or real)
        elif entry.is_file():
            shutil.copy(entry, link)
        elif entry.name.startswith("@") or entry.name in (".bin", ".pnpm"):
            overlay_modules(entry, link, room)
        else:
            link.symlink_to(entry)
