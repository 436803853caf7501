"""Make and remove the throwaway copy that a run happens in."""

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.errors import BadInput
from verify.git import GitError, git, is_repository

_PREFIX = "copy-"


@dataclass(frozen=True, slots=True)
class CleanCopy:
    """A scratch folder with the copy in it, and beside that whatever else the run needs."""

    path: Path
    roots: tuple[Path, ...]
    """The checkout, then its main checkout if it is a worktree."""

    @property
    def copy(self) -> Path:
        return self.path / "tree" / self.roots[0].name

    def moved(self, path: Path) -> Path | None:
        """Where ``path`` is in the copy, if it is in the project."""
        roots = (root for root in self.roots if path.is_relative_to(root))
        return next((self.copy / path.relative_to(root) for root in roots), None)

    def rewritten(self, text: str, *first: tuple[Path, Path]) -> str:
        """``text`` with each path into the project leading into the copy."""
        pairs = [*first, (self.path, self.path), *((root, self.copy) for root in self.roots)]
        moves = {str(old): str(new) for old, new in reversed(pairs)}
        paths = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
        return re.sub(rf"(?<![\w.-])(?:{paths})(?![\w.@+-])", lambda old: moves[old[0]], text)


@contextmanager
def new_room(scratch: Path, roots: tuple[Path, ...]) -> Iterator[CleanCopy]:
    scratch.mkdir(parents=True, exist_ok=True)
    room = CleanCopy(Path(tempfile.mkdtemp(prefix=_PREFIX, dir=scratch)).resolve(), roots)
    try:
        room.copy.mkdir(parents=True)
        yield room
    finally:
        _remove(room.path)


def sweep(scratch: Path) -> None:
    """Remove the copies that killed processes left. No run may be under way."""
    for path in scratch.glob(f"{_PREFIX}*"):
        _remove(path)


def copy_files(room: CleanCopy, names: Sequence[str]) -> None:
    source, target = f"{room.roots[0]}/", f"{room.copy}/"
    for folder in sorted({name.rpartition("/")[0] for name in names}):
        # A tracked folder may have been deleted, or replaced by a file or a link.
        if os.path.isdir(source + folder) and not os.path.islink(source + folder):
            os.makedirs(target + folder, exist_ok=True)
    links = []
    for name in names:
        with suppress(FileNotFoundError, NotADirectoryError, FileExistsError):
            status = os.lstat(source + name)
            if stat.S_ISREG(status.st_mode):
                _copy_file(source + name, target + name, status)
            elif stat.S_ISLNK(status.st_mode):
                links.append(name)
    # Links come last, so that nothing is written through one.
    for name in links:
        with suppress(FileNotFoundError, FileExistsError):
            os.symlink(_link_target(room, name), target + name)


def give_history(room: CleanCopy, environ: Mapping[str, str]) -> None:
    """Let tests ask git about the copy, without a way back to the user's repository."""
    if is_repository(room.roots[0]):
        _clone(room.roots[0], room.copy, environ)
        with suppress(GitError):  # There may be no commit yet.
            git(room.copy, environ, "read-tree", "HEAD")


def resolve_commit(checkout: Path, commit: str, environ: Mapping[str, str]) -> str:
    """The full name of ``commit``, which must be in the history of one of the project's HEADs."""
    with suppress(GitError):
        if is_repository(checkout) and re.fullmatch(r"\w[\w./~^-]*", commit):
            name = git(checkout, environ, "rev-parse", "--verify", f"{commit}^{{commit}}").strip()
            worktrees = git(checkout, environ, "worktree", "list", "--porcelain")
            heads = re.findall(r"(?m)^HEAD (?!0+$)(\w+)$", worktrees)
            if not git(checkout, environ, "rev-list", "-1", name, "--not", *heads):
                return name
    raise BadInput(
        f"commit {commit} isn't in the history of any checkout of this project. "
        "Merge it, or name another"
    )


def copy_commit(
    sources: Sequence[Path], target: Path, commit: str, environ: Mapping[str, str]
) -> None:
    """A new worktree has no submodules, so they may come from a later one of ``sources``."""
    _clone(sources[0], target, environ)
    git(target, environ, "checkout", "--quiet", "--detach", commit)
    for entry in git(target, environ, "ls-files", "-zs").split("\0"):
        details, _, name = entry.partition("\t")
        if details.startswith("160000") and (
            inner := [source / name for source in sources if is_repository(source / name)]
        ):
            copy_commit(inner, target / name, details.split()[1], environ)


def _clone(source: Path, target: Path, environ: Mapping[str, str]) -> None:
    options = ("--quiet", "--shared", "--no-checkout", "--template=", "--origin=origin")
    git(target, environ, "clone", *options, str(source), ".")
    git(target, environ, "config", "--remove-section", "remote.origin")


def _copy_file(source: str, target: str, status: os.stat_result) -> None:
    # Bare descriptors: for thousands of small files, file objects cost more than the copying.
    mode = stat.S_IMODE(status.st_mode) | stat.S_IWUSR
    with ExitStack() as stack:
        reader = os.open(source, os.O_RDONLY)
        stack.callback(os.close, reader)
        writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        stack.callback(os.close, writer)
        while block := os.read(reader, 1 << 16):
            while block:
                block = block[os.write(writer, block) :]
        # make decides by these times what to rebuild.
        os.utime(writer, ns=(status.st_atime_ns, status.st_mtime_ns))


def _link_target(room: CleanCopy, name: str) -> Path:
    link = room.roots[0] / name
    written = link.readlink()
    target = Path(os.path.normpath(link.parent / written))
    if not written.is_absolute() and target.is_relative_to(room.roots[0]):
        return written
    return room.moved(target) or target


def _remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Tests and Go's module cache leave read-only folders.
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    with suppress(OSError):
                        folder.chmod(0o700)
        shutil.rmtree(path, ignore_errors=True)
