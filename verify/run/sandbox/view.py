"""Confine a run with bubblewrap.

The sandbox starts from an empty file system. It shows the system's and the toolchains' folders
read-only, and the run's own scratch folder. What isn't shown can't be read, written or connected
to, so credentials and sockets need no list of their own.
"""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from scanner.git import GitError, git
from verify.files.credentials import is_credential
from verify.run.copy.clean_copy import CleanCopy
from verify.run.sandbox.bubblewrap import ISOLATION
from verify.run.sandbox.toolchains import SYSTEM

_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
_WRITABLE_ELSEWHERE = (
    "TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME GOCACHE UV_CACHE_DIR GRADLE_USER_HOME"
)

Mount = tuple[Path, tuple[str, ...]]
"""A place in the sandbox, and the arguments that put something there."""


@dataclass(frozen=True, slots=True)
class Sandbox:
    argv: tuple[str, ...]

    def around(self, argv: list[str], cwd: Path) -> list[str]:
        return [*self.argv, "--chdir", str(cwd), "--", *argv]


def make_sandbox(
    bubblewrap: str,
    copy: CleanCopy,
    shown: Collection[Path],
    private: Collection[Path],
    variables: Mapping[str, str],
    network: bool,
) -> Sandbox:
    """Show the folders ``shown``, but nothing of the folders ``private``."""
    home = Path(variables.get("HOME", "/nonexistent"))
    system = [Path(name) for name in SYSTEM.split() if os.path.exists(name)]
    # Each of these is replaced as a whole, so a folder that holds one of them can't be shown.
    replaced = {home, home.resolve(), Path("/tmp"), Path("/var/tmp"), *copy.originals} - {Path("/")}
    shown = {spelling for folder in shown for spelling in (folder, folder.resolve())}
    folders = [folder for folder in shown if _may_show(folder, replaced, private)]
    folders = _outermost(folders, system, replaced)
    mounts = [_read_only(folder) for folder in (*system, *folders)]
    mounts += _writable(copy, replaced, home, variables)
    hidden = [*map(Path, _SYSTEM_SECRETS), *private, *_credentials_in(folders), *_sockets()]
    visible = [*system, *folders]
    mounts += [_masked(path) for path in {*hidden} if _is_visible(path, visible, replaced)]
    if network:
        # On many systems this is a link into /run.
        mounts += [_read_only(path) for path in _resolver() if not path.is_relative_to("/etc")]
    argv = [bubblewrap, *ISOLATION, *(["--share-net"] if network else [])]
    argv += ["--dev", "/dev", "--proc", "/proc"]
    for _, arguments in sorted(mounts, key=lambda mount: len(mount[0].parts)):
        argv += arguments
    for name in _WRITABLE_ELSEWHERE.split():
        argv += ["--unsetenv", name]
    return Sandbox((*argv, "--remount-ro", "/"))


def _may_show(folder: Path, replaced: Collection[Path], private: Collection[Path]) -> bool:
    if not folder.exists() or any(other.is_relative_to(folder) for other in replaced):
        return False
    real = folder.resolve()
    if any(real.is_relative_to(other) for other in private):
        return False
    return not any(part.startswith(".") and is_credential(part) for part in real.parts)


def _outermost(folders: list[Path], system: list[Path], replaced: Collection[Path]) -> list[Path]:
    """Leave out the folders that are seen through another."""
    kept: list[Path] = []
    for folder in sorted(folders, key=lambda folder: len(folder.parts)):
        if not _is_visible(folder, [*system, *kept], replaced):
            kept.append(folder)
    return kept


def _is_visible(path: Path, shown: Collection[Path], replaced: Collection[Path]) -> bool:
    """The nearest mount above a path decides."""
    for parent in (path, *path.parents):
        if parent in shown:
            return os.path.exists(path)
        if parent in replaced:
            return False
    return False


def _writable(
    copy: CleanCopy, replaced: Collection[Path], home: Path, variables: Mapping[str, str]
) -> Iterator[Mount]:
    yield copy.scratch, ("--bind", str(copy.scratch), str(copy.scratch))
    for place in replaced:
        if place in copy.originals:
            # A command that names the checkout by its full path gets the copy.
            folder = copy.root
        elif place in (home, home.resolve()):
            folder = _scratch_home(copy, variables)
        else:
            folder = copy.scratch / str(place).strip("/").replace("/", "-")
            folder.mkdir(exist_ok=True)
        yield place, ("--bind", str(folder), str(place))


def _scratch_home(copy: CleanCopy, variables: Mapping[str, str]) -> Path:
    """An empty home, but for what a test needs to make a commit."""
    folder = copy.scratch / "home"
    folder.mkdir(exist_ok=True)
    for key in ("user.name", "user.email", "init.defaultBranch"):
        with suppress(GitError):
            value = git(folder, variables, "config", "--global", "--includes", key).strip()
            git(folder, variables, "config", "--file", ".gitconfig", key, value)
    return folder


def _read_only(path: Path) -> Mount:
    return path, ("--ro-bind", str(path), str(path))


def _masked(path: Path) -> Mount:
    if path.is_dir():
        return path, ("--tmpfs", str(path))
    return path, ("--ro-bind", os.devnull, str(path))


def _credentials_in(folders: Collection[Path]) -> Iterator[Path]:
    """A toolchain may keep a token at its top, as Cargo does, and a sibling project its `.env`."""
    for folder in folders:
        # Here such names are packages, like `secrets.py`.
        if folder.name == "node_modules" or folder.name.endswith("-packages"):
            continue
        with suppress(OSError):
            for path in folder.iterdir():
                if is_credential(path.name) and not path.is_symlink():
                    yield path


def _sockets() -> Iterator[Path]:
    """A read-only mount doesn't keep a run from connecting to a socket in it."""
    with suppress(OSError):
        for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines():
            _, is_path, path = line.partition(" /")
            if is_path:
                yield Path(f"/{path}").resolve()


def _resolver() -> list[Path]:
    path = Path("/etc/resolv.conf").resolve()
    return [path] if path.exists() else []
