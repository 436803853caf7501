"""Find the folders outside a project that its tools need, for the sandbox to show."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from verify.run.copy.shims import PROBES
from verify.run.copy.venv import is_venv, site_packages
from verify.runners import RUNNERS

SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix /gnu /snap /sys"
_PROGRAM_FOLDERS = ("bin", "sbin", "shims")
_SIGNS_OF_A_TOOLCHAIN = ("lib", "libexec", "pkg", "versions", "installs", "tools", "install")
_CACHES = ("GOCACHE", "UV_CACHE_DIR", "GRADLE_USER_HOME")


def toolchain_folders(variables: Mapping[str, str], venvs: Iterable[Path]) -> set[Path]:
    """Return the programs on ``PATH``, what they are part of, and their installed packages."""
    home = Path(variables.get("HOME", "/"))
    folders = {PROBES, Path(sys.prefix), Path(sys.base_prefix), *venvs}
    for entry in filter(os.path.isabs, variables["PATH"].split(os.pathsep)):
        folders.update(_around_programs(Path(entry), home))
    for runner in RUNNERS:
        folders.update(home / name for name in runner.home_folders.split())
        for name in runner.inherits.split():
            if name not in _CACHES:
                values = variables.get(name, "").split(os.pathsep)
                folders.update(Path(value) for value in values if os.path.isabs(value))
    for venv in [folder for folder in folders if is_venv(folder)]:
        folders.update(_around_venv(venv, home))
    return {folder for folder in folders if os.path.exists(folder)}


def package_folder(path: Path) -> Path:
    """A package in ``node_modules`` needs the packages beside it."""
    if "node_modules" not in path.parts:
        return path
    return Path(*path.parts[: path.parts.index("node_modules") + 1])


def _around_programs(folder: Path, home: Path) -> Iterator[Path]:
    yield _installation(folder, home)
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
        yield _installation(link.parent, home)


def _installation(folder: Path, home: Path) -> Path:
    """A toolchain's ``bin`` needs the folders beside it. Any other ``bin`` stands alone."""
    parent = folder.parent
    is_toolchain = (
        folder.name in _PROGRAM_FOLDERS
        and parent not in (home / ".local", home, *home.parents)
        and any(os.path.isdir(parent / name) for name in _SIGNS_OF_A_TOOLCHAIN)
    )
    return parent if is_toolchain else package_folder(folder)


def _around_venv(venv: Path, home: Path) -> Iterator[Path]:
    yield from _along_link(venv / "bin/python", home)
    for packages in site_packages(venv):
        for file in packages.glob("*.pth"):
            text = file.read_text(encoding="utf-8", errors="surrogateescape")
            for line in re.findall(r"(?m)^/.+", text):
                if any(Path(line).glob("*.py")) or any(Path(line).glob("*/*.py")):
                    yield Path(line)
