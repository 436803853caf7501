"""Decide what a run sees: its copy, and read-only the system's and the toolchains' folders."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from scanner.git import GitError, git
from verify.files.credentials import is_credential
from verify.run.copy.clean_copy import CleanCopy
from verify.run.sandbox.toolchains import system_folders
from verify.run.sandbox.view import View

_SYSTEM_SECRETS = ("/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private")
_WRITABLE_ELSEWHERE = (
    "TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_RUNTIME_DIR "
    "UV_CACHE_DIR GRADLE_USER_HOME"
)
_FOR_COMMITS = r"^(user\.name|user\.email|init\.defaultbranch)$"


def view_of_copy(
    copy: CleanCopy,
    shown: Collection[Path],
    private: Collection[Path],
    variables: Mapping[str, str],
    network: bool,
) -> View:
    """Show the folders ``shown``, but nothing of the folders ``private``."""
    home = Path(variables.get("HOME", "/nonexistent"))
    stand_ins = {Path("/tmp"): copy.temporary, Path("/var/tmp"): copy.temporary}
    stand_ins |= {home: copy.home, home.resolve(): copy.home}
    # A command that names the checkout by its full path gets the copy.
    stand_ins |= dict.fromkeys(copy.originals, copy.root)
    stand_ins.pop(Path("/"), None)
    _give_identity(copy.home, variables)

    system = system_folders()
    spelled = {path for folder in shown for path in (folder, Path(os.path.realpath(folder)))}
    allowed = [folder for folder in spelled if _may_show(folder, stand_ins, private)]
    folders = _outermost(allowed, system, stand_ins)
    visible = (*system, *folders)
    secret = {*map(Path, _SYSTEM_SECRETS), *private, *_credentials_in(folders), *_sockets()}
    hidden = tuple(path for path in secret if _is_visible(path, visible, stand_ins))
    unset = tuple(_WRITABLE_ELSEWHERE.split())
    return View(copy.scratch, visible, hidden, stand_ins, home, unset, network)


def _may_show(folder: Path, replaced: Collection[Path], private: Collection[Path]) -> bool:
    """Say whether ``folder`` can be shown without showing something private.

    A folder that holds one of the places ``replaced`` would show all of that place.
    """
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
    """Say whether a run sees ``path``. The nearest shown or replaced folder above it decides."""
    for parent in (path, *path.parents):
        if parent in shown:
            return os.path.exists(path)
        if parent in replaced:
            return False
    return False


def _give_identity(home: Path, variables: Mapping[str, str]) -> None:
    """Give an empty home what a test needs to make a commit."""
    with suppress(GitError):
        found = git(
            home, variables, "config", "--global", "--includes", "--get-regexp", _FOR_COMMITS
        )
        lines = []
        for setting in found.splitlines():
            key, _, value = setting.partition(" ")
            section, _, name = key.partition(".")
            escaped = value.replace("\\", "\\\\").replace('"', '\\"')
            lines.append(f'[{section}]\n{name} = "{escaped}"\n')
        (home / ".gitconfig").write_bytes(os.fsencode("".join(lines)))


def _credentials_in(folders: Collection[Path]) -> Iterator[Path]:
    """Yield the credential files at the top of ``folders``.

    A toolchain may keep a token at its top, as Cargo does, and a sibling project its `.env`.
    """
    for folder in folders:
        # Here such names are packages, like `secrets.py`.
        if folder.name == "node_modules" or folder.name.endswith("-packages"):
            continue
        with suppress(OSError):
            for path in folder.iterdir():
                if is_credential(path.name) and not path.is_symlink():
                    yield path


def _sockets() -> Iterator[Path]:
    """Yield the paths of this machine's Unix sockets.

    A folder that is read-only doesn't keep a run from connecting to a socket in it.
    """
    with suppress(OSError):
        for line in os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines():
            _, is_path, path = line.partition(" /")
            if is_path:
                yield Path(f"/{path}").resolve()
