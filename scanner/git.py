"""The one place that starts git. It never prompts, and runs no hook unless it is asked to."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from scanner.errors import BadInput

NEEDED_VERSION = (2, 38)
"""The first that can merge without a checkout."""

_INHERITED = ("PATH", "HOME", "XDG_CONFIG_HOME")
_SETTINGS = (
    # These name or start programs, and an untrusted repository can set them.
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "commit.gpgsign=false",
    "log.showSignature=false",
    # Housekeeping is the user's business.
    "gc.auto=0",
    "maintenance.auto=false",
)
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}


class GitError(OSError):
    """git ran and refused."""

    def __init__(self, what: str, cause: str, output: bytes = b"") -> None:
        super().__init__(f"{what}: {cause}")
        self.cause = cause
        self.output = output


def git(folder: Path, environ: Mapping[str, str], *arguments: str) -> str:
    """Return what git prints in ``folder``. Of ``environ`` it sees only what configures it."""
    return os.fsdecode(run_git(folder, for_git(environ), *arguments))


def run_git(
    folder: Path,
    variables: Mapping[str, str],
    *arguments: str,
    stdin: bytes = b"",
    seconds: float | None = None,
    as_configured: bool = False,
) -> bytes:
    """Run git with exactly ``variables``. ``as_configured`` lets it sign, and find its hooks."""
    # In a session of its own, git isn't stopped halfway by a signal that is meant for us.
    with subprocess.Popen(
        ["git", *arguments] if as_configured else git_command(arguments),
        cwd=folder,
        env={**variables, **_QUIET},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(stdin, seconds)
        except subprocess.TimeoutExpired:
            output, errors = b"", f"no answer in {seconds} s".encode()
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
    if process.returncode:
        cause = os.fsdecode(errors).strip().partition("\n")[0]
        raise GitError(f"git {arguments[0]} failed in {folder}", cause, output)
    return output


@cache
def why_git_is_too_old() -> str | None:
    printed = git(Path("/"), os.environ, "--version")
    version = tuple(map(int, re.findall(r"\d+", printed)[:2]))
    if version >= NEEDED_VERSION:
        return None
    have, need = (".".join(map(str, one)) for one in (version, NEEDED_VERSION))
    return f"merging and landing need Git {need} or later, and this is {have}. Upgrade Git"


def require_recent_git() -> None:
    if why := why_git_is_too_old():
        raise BadInput(why)


def git_command(arguments: Sequence[str]) -> list[str]:
    return ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]


def for_git(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environ.items() if _is_inherited(name)}


def _is_inherited(name: str) -> bool:
    return name in _INHERITED or name.startswith("GIT_CONFIG_")


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


def main_checkout(checkout: Path) -> Path | None:
    """Return the checkout that ``checkout`` is a linked worktree of."""
    try:
        pointer = os.fsdecode((checkout / ".git").read_bytes()).removeprefix("gitdir:").strip()
    except OSError:
        return None
    worktrees = (checkout / pointer).resolve().parent
    return checkout_of_folder(worktrees.parent) if worktrees.name == "worktrees" else None


def checkout_of_folder(common: Path) -> Path | None:
    """Return the main checkout of a repository's folder. A submodule's is named in its config."""
    if common.name == ".git":
        return common.parent
    try:
        named = re.search(rb"(?m)^\s*worktree = (.+)", (common / "config").read_bytes())
    except OSError:
        return None
    return (common / os.fsdecode(named[1]).strip('"')).resolve() if named else None
