"""List the files of a working tree, and name the tree by their contents."""

import hashlib
import json
import os
import re
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.git import git, is_repository, main_checkout
from scanner.notes.folders import HANDOFF_FOLDERS, NOTE_IN_CHECKOUT
from verify.files.git_index import unchanged_files

CACHES = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache .tox .nox "  # noqa: SIM905
    ".venv node_modules .nyc_output .eslintcache .turbo .coverage .DS_Store".split()
)
_FOLDER_MARKS = ("/pyvenv.cfg", "/CACHEDIR.TAG")
_NOTES = rf"(?:(?:{'|'.join(map(re.escape, HANDOFF_FOLDERS))})/)?{NOTE_IN_CHECKOUT}$"
MANY_FILES = 20_000
"""Above this, files are hashed as Git does, so that its index answers for the unchanged ones."""
_LARGEST_READ = 64 * 1024**2
_MOST_LOOSE_FILES = 100_000
# A write this soon after the last one can leave the file's times as they were.
_SETTLED_NS = 2_000_000_000


@dataclass(frozen=True, slots=True)
class Listing:
    """What a working tree holds. Names are relative to its root."""

    is_note: Callable[[str], object]
    files: list[str] = field(default_factory=list)
    """Tracked and untracked files that git doesn't ignore. Some may have been deleted."""
    tracked: list[str] = field(default_factory=list)
    """The files in git's index, notes included."""
    repositories: list[str] = field(default_factory=list)
    """The root, as an empty name, and each repository inside it, ending in a slash."""
    indexed: dict[str, str] = field(default_factory=dict)
    """In a large repository: the hashes of the files that Git knows to be unchanged."""


def tree_id(
    checkout: Path, cache: Path, environ: Mapping[str, str], exclude: Sequence[Path] = ()
) -> str:
    """The content hash of the working tree, notes and tool caches aside."""
    return name_of(hash_tree(checkout, list_tree(checkout, environ, exclude), cache))


def list_tree(checkout: Path, environ: Mapping[str, str], exclude: Sequence[Path] = ()) -> Listing:
    if not checkout.is_dir():
        raise BadInput(f"the checkout {checkout} is gone. Restore it, or dismiss its claims")
    root = checkout.resolve()
    notes = [(root / path).parent.resolve() / path.name for path in exclude]
    left_out = [
        re.escape(note.relative_to(root).as_posix()) + "(?:/|$)"
        for note in notes
        if root in note.parents
    ]
    listing = Listing(re.compile("|".join([_NOTES, *left_out])).match)
    if is_repository(root):
        names = set(_repository_files(root, "", environ, listing))
    else:
        names = set(_loose_files(root))
    listing.files.extend(sorted(name for name in names if not listing.is_note(name)))
    return listing


def hash_tree(checkout: Path, listing: Listing, cache: Path | None) -> dict[str, str]:
    if len(listing.files) <= MANY_FILES:
        return hash_files(checkout, listing.files, cache)
    others = [name for name in listing.files if name not in listing.indexed]
    known = listing.indexed | hash_files(checkout, others, cache, as_git=True)
    return {name: known[name] for name in listing.files if name in known}


def hash_files(
    checkout: Path, names: Sequence[str], cache: Path | None, as_git: bool = False
) -> dict[str, str]:
    """Hash those of ``names`` that exist. With a ``cache``, unchanged files aren't read again."""
    store = (
        cache and cache / f"{'blobs' if as_git else 'tree'}-{digest(str(checkout.resolve()))}.json"
    )
    known = _load(store) if store else {}
    settled, hashes = {}, {}
    now, root = time.time_ns(), f"{checkout}/"
    for name in names:
        try:
            status = os.lstat(root + name)
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"
            content = known.get(stamp) or _content(root + name, status, as_git)
        except (FileNotFoundError, NotADirectoryError):
            continue
        hashes[name] = content
        if now - status.st_ctime_ns > _SETTLED_NS:
            settled[stamp] = content
    if store and settled != known:
        body = json.dumps(settled)
        with suppress(OSError):
            write_atomically(store, f"{digest(body)}\n{body}")
    return hashes


def name_of(hashes: Mapping[str, str]) -> str:
    return digest("\0".join(f"{name}\0{content}" for name, content in hashes.items()))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _load(store: Path) -> dict[str, str]:
    try:
        checksum, _, body = store.read_text(encoding="utf-8").partition("\n")
        return dict(json.loads(body)) if checksum == digest(body) else {}
    except (OSError, ValueError):
        return {}


def _content(path: str, status: os.stat_result, as_git: bool) -> str:
    mode, size = status.st_mode, status.st_size
    if stat.S_ISLNK(mode):
        return f"link {os.readlink(path)}"
    if not stat.S_ISREG(mode):
        return "no file"
    if size > _LARGEST_READ:
        return f"large {size} {status.st_mtime_ns} {status.st_ctime_ns}"
    content = hashlib.sha1(b"blob %d\0" % size) if as_git else hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while block := file.read(1 << 18):
            content.update(block)
    return content.hexdigest()[:32] + ("x" if mode & stat.S_IXUSR else "")


def _repository_files(
    root: Path, prefix: str, environ: Mapping[str, str], listing: Listing
) -> Iterator[str]:
    """Yield the files of the repository at ``prefix``, and enter its index in ``listing``."""
    listing.repositories.append(prefix)
    caches = [f"--exclude={name}" for name in (*CACHES, "*.pyc")]
    entries = git(root / prefix, environ, "ls-files", "-zcosv", "--exclude-standard", *caches)
    untracked: list[str] = []
    nested: list[str] = []
    rows = entries.split("\0")[:-1]
    if len(rows) > MANY_FILES and not prefix:
        listing.indexed.update(unchanged_files(root, rows, environ))
    for entry in rows:
        if entry[0] == "?":
            (nested if entry[-1] == "/" else untracked).append(prefix + entry[2:].rstrip("/"))
        elif entry.startswith("160000", 2):
            nested.append(prefix + entry.partition("\t")[2])
        elif "__pycache__/" not in entry:
            name = prefix + entry.partition("\t")[2]
            listing.tracked.append(name)
            yield name
    made = tuple(
        name.rpartition("/")[0] + "/" for name in untracked if name.endswith(_FOLDER_MARKS)
    )
    yield from (name for name in untracked if not name.startswith(made))
    for folder in nested:
        if is_repository(root / folder) and not main_checkout(root / folder):
            yield from _repository_files(root, f"{folder}/", environ, listing)


def _loose_files(root: Path) -> list[str]:
    names: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        with os.scandir(root / prefix) as scan:
            entries = [entry for entry in scan if entry.name not in CACHES and entry.name != ".git"]
        if prefix and any(f"/{entry.name}" in _FOLDER_MARKS for entry in entries):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{prefix}{entry.name}/")
            elif not entry.name.endswith(".pyc"):
                names.append(prefix + entry.name)
        if len(names) > _MOST_LOOSE_FILES:
            raise BadInput(
                f"{root} is no git repository and holds over {_MOST_LOOSE_FILES:,} files. "
                "Work in the project's own folder, or run `git init` there"
            )
    return names
