"""Ask git about a checkout without letting it write there."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

_INHERITED = (
    "PATH",
    "HOME",
    "XDG_CONFIG_HOME",
)
# Both settings name programs, and an untrusted repository can set them.
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}")


class GitError(OSError):
    """git ran and refused."""


def git(folder: Path, environ: Mapping[str, str], *arguments: str) -> str:
    done = subprocess.run(
        ["git", *_RUN_NOTHING, *arguments],
        cwd=folder,
        env={name: value for name, value in environ.items() if _is_inherited(name)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode:
        message = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed in {folder}: {message}")
    return os.fsdecode(done.stdout)


def _is_inherited(name: str) -> bool:
    return name in _INHERITED or name.startswith("GIT_CONFIG_")


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def main_checkout(checkout: Path) -> Path | None:
    """The checkout that ``checkout`` is a linked worktree of."""
    try:
        pointer = os.fsdecode((checkout / ".git").read_bytes()).removeprefix("gitdir:").strip()
    except OSError:
        return None
    common = (checkout / pointer).resolve().parent
    return common.parent.parent if common.parts[-2:] == (".git", "worktrees") else None
