"""Find the folders outside a project that its tools need, for the sandbox to show."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from verify.run.copy.clean_copy import CleanCopy
from verify.run.copy.shims import PROBES
from verify.run.copy.venv import editable_folders, is_venv
from verify.runners import RUNNERS

_SYSTEM = (
    "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix /gnu /snap /sys "
    "/System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library "
    "/Applications /private/var/db/timezone /private/var/db/dyld /private/var/select"
)
_PROGRAM_FOLDERS = ("bin", "sbin", "shims")
# Those of conda, a virtual environment, a JDK, Go, Maven and Homebrew.
_SIGNS_OF_AN_INSTALLATION = "conda-meta pyvenv.cfg release pkg/tool boot Cellar"
_BESIDE_PROGRAMS = (
    "bin sbin shims lib lib64 libexec include share versions version installs install plugins "
    "tools pyenv.d rbenv.d"
)
_CHOICES_OF_VERSION = ".tool-versions .config/mise/config.toml .local/state/mise"
_CACHES = ("UV_CACHE_DIR", "GRADLE_USER_HOME")


def system_folders() -> list[Path]:
    return [Path(name) for name in _SYSTEM.split() if os.path.exists(name)]


def toolchain_folders(
    variables: Mapping[str, str], needed: Iterable[Path], copy: CleanCopy
) -> set[Path]:
    """Return the programs on ``PATH``, what they are part of, and their installed packages."""
    home = Path(variables.get("HOME", "/"))
    folders = {PROBES, Path(sys.prefix), Path(sys.base_prefix), *needed}
    folders.update(home / name for name in _CHOICES_OF_VERSION.split())
    searched: set[Path] = set()
    for entry in filter(os.path.isabs, variables["PATH"].split(os.pathsep)):
        searched.update(_around_programs(Path(entry), home))
    for runner in RUNNERS:
        folders.update(home / name for name in runner.home_folders.split())
        for name in set(runner.inherits.split()).difference(_CACHES):
            values = variables.get(name, "").split(os.pathsep)
            found = searched if name == "PYTHONPATH" else folders
            found.update(Path(value) for value in values if os.path.isabs(value))
    # The checkout's own folder would stand before the copy's, with all that Git ignores in it.
    folders.update(folder for folder in searched if not _is_in_copy(folder, copy))
    for venv in [folder for folder in folders if is_venv(folder)]:
        folders.update(_along_link(venv / "bin/python", home))
        folders.update(project for project in _editable_projects(venv) if not copy.moved(project))
    return {folder for folder in folders if os.path.exists(folder)}


def package_folder(path: Path) -> Path:
    """Return the ``node_modules`` that holds ``path``, or else ``path``.

    A package in ``node_modules`` needs the packages beside it.
    """
    if "node_modules" not in path.parts:
        return path
    return Path(*path.parts[: path.parts.index("node_modules") + 1])


def _is_in_copy(folder: Path, copy: CleanCopy) -> bool:
    moved = copy.moved(Path(os.path.realpath(folder)))
    return moved is not None and moved.is_dir()


def _around_programs(folder: Path, home: Path) -> Iterator[Path]:
    yield from _installation(folder, home)
    with suppress(OSError), os.scandir(folder) as entries:
        is_system = os.path.realpath(folder) in ("/usr/bin", "/usr/sbin", "/bin", "/sbin")
        for entry in () if is_system else entries:
            if entry.is_symlink():
                yield from _along_link(Path(entry.path), home)


def _along_link(link: Path, home: Path) -> Iterator[Path]:
    """Yield the installation at each step of a chain of links."""
    for _ in range(8):
        if not link.is_symlink():
            return
        link = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
        yield from _installation(link.parent, home)


def _installation(folder: Path, home: Path) -> list[Path]:
    """Return the folders to show for the programs in ``folder``.

    Programs need the folders beside theirs, but the rest may be somebody's project.
    """
    parent = folder.parent
    stands_alone = parent in (home / ".local", home, *home.parents)
    if folder.name not in _PROGRAM_FOLDERS or stands_alone or "node_modules" in folder.parts:
        return [package_folder(folder)]
    if any(os.path.exists(parent / name) for name in _SIGNS_OF_AN_INSTALLATION.split()):
        return [parent]
    return [parent / name for name in _BESIDE_PROGRAMS.split()]


def _editable_projects(venv: Path) -> Iterator[Path]:
    for folder in editable_folders(venv):
        if any(folder.glob("*.py")) or any(folder.glob("*/*.py")):
            yield folder
