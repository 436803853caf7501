"""Where a throwaway copy lives, and how it is removed."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from verify.files.tree import digest

_PREFIX = "copy-"


@dataclass(frozen=True, slots=True)
class CleanCopy:
    """A scratch folder with the copy in it, and beside that whatever else the run needs."""

    scratch: Path
    originals: tuple[Path, ...]
    """The checkout, then its main checkout if it is a worktree."""
    depth: int = 1
    """How many folders of the checkout's path the copy's repeats, to make room for siblings."""

    @property
    def root(self) -> Path:
        return self.scratch.joinpath("tree", *self.originals[0].parts[1:][-self.depth :])

    @property
    def reports(self) -> Path:
        return self.scratch / "reports"

    def moved(self, path: Path) -> Path | None:
        """Where ``path`` is in the copy, if it is in the project."""
        for original in self.originals:
            if path.is_relative_to(original):
                return self.root / path.relative_to(original)
        return None

    def rewritten(self, text: str, *first: tuple[Path, Path]) -> str:
        """``text`` with each path into the project leading into the copy."""
        pairs = [*first, (self.scratch, self.scratch)]
        pairs += [(original, self.root) for original in self.originals]
        moves = {str(old): str(new) for old, new in reversed(pairs)}
        paths = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
        # In a compiler's `-I/path`, the path follows a letter.
        start = r"(?:(?<![\w.-])|(?<=\s-[A-Z]))"
        return re.sub(rf"{start}(?:{paths})(?![\w.@+-])", lambda old: moves[old[0]], text)


def plain_folder(cache: Path) -> Path:
    """Return ``cache`` if copies can go there, else a private stand-in with a plain path.

    Makefiles break on a space in their path, and servers refuse files below a hidden folder.
    """
    if re.fullmatch(r"(?:/[\w@+-][\w.@+-]*)+", str(cache), re.ASCII):
        return cache
    # Unlike /tmp it is on disk, and it doesn't depend on who started us.
    return Path("/var/tmp").resolve() / f"mesh-{os.getuid()}-{digest(str(cache))[:12]}"


@contextmanager
def new_copy(scratch: Path, originals: tuple[Path, ...], depth: int) -> Iterator[CleanCopy]:
    """Make an empty copy under ``scratch``, and remove it afterwards."""
    _make_private(scratch.parent)
    scratch.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=scratch)).resolve()
    copy = CleanCopy(folder, originals, depth)
    try:
        copy.root.mkdir(parents=True)
        copy.reports.mkdir()
        yield copy
    finally:
        remove(folder)


def sweep(scratch: Path) -> None:
    """Remove the copies that killed processes left. No run may be under way."""
    for path in scratch.glob(f"{_PREFIX}*"):
        remove(path)


def remove(path: Path) -> None:
    """Remove a file or a folder, without following links."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Tests and Go's module cache leave read-only folders.
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    with suppress(OSError):
                        folder.chmod(0o700)
        shutil.rmtree(path, ignore_errors=True)


def _make_private(folder: Path) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    is_in_shared_folder = folder.parent.stat().st_mode & stat.S_ISVTX
    if is_in_shared_folder and folder.lstat().st_uid != os.getuid():
        raise PermissionError(f"{folder} belongs to another user")
