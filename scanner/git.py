"""The one place that starts git. It never prompts, and runs no hook of the repository's."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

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
) -> bytes:
    """Run git with exactly ``variables``."""
    # In a session of its own, git isn't stopped halfway by a signal that is meant for us.
    with subprocess.Popen(
        _command(arguments),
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


def run_git_to_the_end(folder: Path, variables: Mapping[str, str], *arguments: str) -> None:
    """Run a step that must not stop halfway. Git finishes it even if we are killed."""
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            _command(arguments),
            cwd=folder,
            env={**variables, **_QUIET},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
        )
        if process.wait():
            errors.seek(0)
            cause = " ".join(os.fsdecode(errors.read()).split())[:300]
            raise GitError(f"git {arguments[0]} failed in {folder}", cause)


def _command(arguments: Sequence[str]) -> list[str]:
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
    common = (checkout / pointer).resolve().parent
    return common.parent.parent if common.parts[-2:] == (".git", "worktrees") else None
