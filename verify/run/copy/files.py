"""Copy a checkout's files, with their modes, times and links."""

import os
import stat
from collections.abc import Collection, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy

_LARGEST_REWRITTEN = 4 * 1024 * 1024


def copy_files(copy: CleanCopy, names: Collection[str], source: Path | None = None) -> None:
    """Copy ``names`` from the checkout, or from an earlier copy at ``source``."""
    source = source or copy.originals[0]
    old, new = f"{source}/", f"{copy.root}/"
    folders = {name.rpartition("/")[0] for name in names}
    # A tracked folder may have been deleted, or replaced by a file or a link.
    made = make_folders(copy, (f for f in folders if _is_folder(old + f)))
    links = []
    for name in names:
        if name.rpartition("/")[0] not in made:
            continue
        with suppress(FileNotFoundError, NotADirectoryError, FileExistsError):
            status = os.lstat(old + name)
            if stat.S_ISREG(status.st_mode):
                copy_file(old + name, new + name, status)
            elif stat.S_ISLNK(status.st_mode):
                links.append(name)
    for name in links:
        with suppress(FileNotFoundError, FileExistsError):
            os.symlink(_link_target(copy, source, name), new + name)


def make_folders(copy: CleanCopy, names: Iterable[str]) -> set[str]:
    """Return those that are now folders of the copy. Nothing is made through a link."""
    made = {""}
    for name in names:
        folder = ""
        for part in name.split("/"):
            folder = f"{folder}/{part}" if folder else part
            if folder in made:
                continue
            with suppress(FileExistsError):
                os.mkdir(f"{copy.root}/{folder}")
            if not _is_folder(f"{copy.root}/{folder}"):
                break
            made.add(folder)
    return made


def repoint(copy: CleanCopy, names: Iterable[str]) -> None:
    """Make text files that name the checkout name the copy.

    Build folders are full of absolute paths, through which a run would write into the checkout.
    """
    checkout = os.fsencode(copy.originals[0])
    for name in names:
        path = copy.root / name
        if path.resolve() != path or not path.is_file():
            continue
        status = path.stat()
        content = path.read_bytes() if status.st_size <= _LARGEST_REWRITTEN else b""
        if checkout in content and b"\0" not in content:
            path.write_bytes(os.fsencode(copy.rewritten(os.fsdecode(content))))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def copy_file(source: str, target: str, status: os.stat_result) -> None:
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


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _link_target(copy: CleanCopy, source: Path, name: str) -> Path:
    link = source / name
    written = link.readlink()
    target = Path(os.path.normpath(link.parent / written))
    if target.is_relative_to(source):
        return copy.root / target.relative_to(source) if written.is_absolute() else written
    return copy.moved(target) or target
