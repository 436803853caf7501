"""Where things are in a copy."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

_LARGEST_REWRITTEN = 4 * 1024 * 1024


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
        """Return the folder of the project's files.

        It has the main checkout's name, so that all worktrees can share a compiler's cache.
        """
        parents = self.originals[0].parts[1:][-self.depth : -1]
        return self.scratch.joinpath("tree", *parents, self.originals[-1].name)

    @property
    def reports(self) -> Path:
        return self.scratch / "reports"

    @property
    def shims(self) -> Path:
        return self.scratch / "shims"

    @property
    def home(self) -> Path:
        return self.scratch / "home"

    @property
    def temporary(self) -> Path:
        return self.scratch / "tmp"

    def name_of(self, path: Path) -> str:
        return os.path.relpath(path, self.scratch)

    def link_target(self, link: str, source: Path) -> str:
        """Return where the copy of a link in the tree at ``source`` should lead."""
        written = Path(os.readlink(link))
        target = Path(os.path.normpath(Path(link).parent / written))
        if not target.is_relative_to(source):
            return str(self.moved(target) or target)
        return str(self.root / target.relative_to(source) if written.is_absolute() else written)

    def repointed(self, content: bytes) -> bytes:
        """Make a text that names the checkout name the copy. Build folders are full of those."""
        names_it = os.fsencode(self.originals[0]) in content
        if not names_it or b"\0" in content or len(content) > _LARGEST_REWRITTEN:
            return content
        return os.fsencode(self.rewritten(os.fsdecode(content)))

    def moved(self, path: Path) -> Path | None:
        """Return where ``path`` is in the copy, if it is in the project."""
        for original in self.originals:
            if path.is_relative_to(original):
                return self.root / path.relative_to(original)
        return None

    def rewritten(self, text: str, *first: tuple[Path, Path]) -> str:
        """Return ``text`` with each path into the project leading into the copy."""
        pairs = [*first, (self.scratch, self.scratch)]
        pairs += [(original, self.root) for original in self.originals]
        moves = {str(old): str(new) for old, new in reversed(pairs)}
        paths = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
        # In a compiler's `-I/path`, the path follows a letter.
        start = r"(?:(?<![\w.-])|(?<=\s-[A-Z]))"
        return re.sub(rf"{start}(?:{paths})(?![\w.@+-])", lambda old: moves[old[0]], text)
