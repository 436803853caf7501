"""Ask a checkout about its commits and branches."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from scanner.git import GitError, git, is_repository, main_checkout

USUAL_NAMES = ("main", "master", "trunk")
_MAKES_A_COMMIT = (
    r"commit|cherry-pick|revert|am\b|.*: Merge made"
    r"|[^:]*\((?:pick|reword|edit|squash|fixup|continue)\)"
)


def commit_of(checkout: Path, environ: Mapping[str, str], revision: str) -> str | None:
    name = f"{revision}^{{commit}}"
    return _ask(checkout, environ, "rev-parse", "--quiet", "--verify", "--end-of-options", name)


def branch_of(checkout: Path, environ: Mapping[str, str]) -> str | None:
    full = _ask(checkout, environ, "symbolic-ref", "--quiet", "HEAD")
    return full and full.removeprefix("refs/heads/")


def default_branch(checkout: Path, environ: Mapping[str, str]) -> str | None:
    """Return the remote's or a bare clone's default, a usual name, or the main checkout's."""
    remote = _ask(checkout, environ, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or ""
    listed = _ask(checkout, environ, "for-each-ref", "--format=%(refname:strip=2)", "refs/heads")
    branches = (listed or "").split("\n")
    bare = None if remote or main_checkout(checkout) else _head_if_bare(checkout, environ)
    for name in (remote.removeprefix("refs/remotes/origin/"), bare, *USUAL_NAMES):
        if name and name in branches:
            return name
    return branch_of(main_checkout(checkout) or checkout, environ)


def _head_if_bare(checkout: Path, environ: Mapping[str, str]) -> str | None:
    if (
        not (checkout / ".git").is_file()
        or _ask(checkout, environ, "config", "core.bare") != "true"
    ):
        return None
    common = _ask(checkout, environ, "rev-parse", "--git-common-dir")
    return _ask(checkout, environ, f"--git-dir={common}", "symbolic-ref", "--short", "HEAD")


def commits_made_in(checkout: Path, environ: Mapping[str, str]) -> set[str]:
    """Return the commits that were made in this very checkout, as its reflog tells."""
    log = _ask(checkout, environ, "reflog", "show", "--format=%H %gs", "--max-count=2000", "HEAD")
    return set(re.findall(rf"(?m)^(\w+) (?:{_MAKES_A_COMMIT})", log or ""))


def _ask(checkout: Path, environ: Mapping[str, str], *arguments: str) -> str | None:
    with suppress(GitError):
        if is_repository(checkout):
            return git(checkout, environ, *arguments).rstrip("\n")
    return None
