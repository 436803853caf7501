"""Move a branch together with its checkout, or leave both as they were.

`git merge` would move whichever branch is checked out by then. So we lock the branch and HEAD
first, update the files, and only then let Git move the branch.
"""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from mesh.landing.put_back import put_back
from scanner.git import GitError, for_git, git, git_command

HAS_MOVED = 3
"""The exit status if the branch is no longer where, or what, it was."""


@dataclass(frozen=True, slots=True)
class Move:
    folder: str
    is_checked_out: bool
    branch: str
    old: str
    new: str
    as_wanted: list[str]
    """Uncommitted files that are already as ``new`` has them."""

    def git(self, *arguments: str) -> str:
        return git(Path(self.folder), os.environ, "--literal-pathspecs", *arguments)


def carry_out(move: Move) -> int:
    with _locked_branch(move) as commit:
        holders = move.git("worktree", "list", "--porcelain").splitlines()
        is_ours = (
            move.git("rev-parse", "--symbolic-full-name", "HEAD") == f"refs/heads/{move.branch}\n"
        )
        is_taken = f"branch refs/heads/{move.branch}" in holders
        if not (is_ours if move.is_checked_out else not is_taken):
            return HAS_MOVED
        with _updated_files(move) if move.is_checked_out else nullcontext():
            commit()
    return 0


@contextmanager
def _locked_branch(move: Move) -> Iterator[Callable[[], None]]:
    """Lock the branch, and yield a function that moves it. Without a call, nothing moves."""
    with subprocess.Popen(
        git_command(["update-ref", "-m", "mesh land", "--stdin"]),
        cwd=move.folder,
        env=for_git(os.environ),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:

        def say(line: str) -> None:
            assert process.stdin and process.stdout
            process.stdin.write(os.fsencode(f"{line}\n"))
            process.stdin.flush()
            answer = os.fsdecode(process.stdout.readline()).strip()
            if not answer.endswith(": ok"):
                raise GitError("git update-ref failed", answer)

        say("start")
        say(f"update refs/heads/{move.branch} {move.new} {move.old}\nprepare")
        yield lambda: say("commit")


@contextmanager
def _updated_files(move: Move) -> Iterator[None]:
    has_begun = False
    try:
        if move.as_wanted:
            move.git("update-index", "--add", "--", *move.as_wanted)
        with suppress(GitError):
            move.git("update-index", "-q", "--refresh")
        move.git("read-tree", "-m", "-u", "--dry-run", move.old, move.new)
        has_begun = True
        move.git("read-tree", "-m", "-u", move.old, move.new)
        yield
    except OSError:
        with suppress(GitError):
            if has_begun:
                put_back(Path(move.folder), move.old, move.new, move.as_wanted)
        raise
    finally:
        with suppress(GitError):
            if move.as_wanted and move.git("rev-parse", "HEAD").strip() == move.old:
                move.git("reset", "-q", "--", *move.as_wanted)


def main() -> None:
    move = Move(**json.loads(sys.argv[1]))
    try:
        sys.exit(carry_out(move))
    except OSError as error:
        has_moved = move.git("rev-parse", f"refs/heads/{move.branch}").strip() != move.old
        sys.exit(HAS_MOVED if has_moved else getattr(error, "cause", str(error)))


if __name__ == "__main__":
    main()
