"""Give a copy a repository of its own, with the checkout's branches and index.

It borrows the checkout's objects and can't push to its remotes, so what a test does with git
doesn't reach the user's repository.
"""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from scanner.errors import BadInput
from scanner.git import GitError, git, is_repository

# The copied index describes the checkout's files, of which the copies keep only time and size.
_CONFIG = "[core]\nrepositoryformatversion = 1\ncheckStat = minimal\ntrustctime = false\n"
# A stash can hold ignored files, such as credentials.
_SHARED_REFS = ("refs/heads", "refs/tags", "refs/remotes")


def give_history(source: Path, target: Path, environ: Mapping[str, str]) -> Path:
    """Make ``target`` a repository like ``source``. Return the folder of borrowed objects."""
    asked = ("--absolute-git-dir", "--git-common-dir", "--show-object-format")
    private, common, hashing = git(source, environ, "rev-parse", *asked).splitlines()
    shared, own = (source / common).resolve(), target / ".git"
    for folder in ("objects/info", "refs/heads", "refs/tags", "info"):
        (own / folder).mkdir(parents=True)
    extensions = "" if hashing == "sha1" else f"[extensions]\nobjectformat = {hashing}\n"
    _write(own / "config", _CONFIG + extensions + _remotes(source, environ))
    _write(own / "objects/info/alternates", f"{shared / 'objects'}\n")
    _copy_refs(source, own, environ)
    for name in ("shallow", "info/exclude"):
        with suppress(FileNotFoundError):
            shutil.copyfile(shared / name, own / name)
    for index in (Path(private, "index"), *Path(private).glob("sharedindex.*")):
        with suppress(FileNotFoundError):
            shutil.copy2(index, own)
    return shared / "objects"


def resolve_commit(checkout: Path, commit: str, environ: Mapping[str, str]) -> str:
    """The full name of ``commit``, which must be in the history of one of the project's HEADs."""
    with suppress(GitError):
        if is_repository(checkout) and re.fullmatch(r"\w[\w./~^-]*", commit):
            name = git(checkout, environ, "rev-parse", "--verify", f"{commit}^{{commit}}").strip()
            worktrees = git(checkout, environ, "worktree", "list", "--porcelain")
            heads = re.findall(r"(?m)^HEAD (?!0+$)(\w+)$", worktrees)
            if not git(checkout, environ, "rev-list", "-1", name, "--not", *heads):
                return name
    raise BadInput(
        f"commit {commit} isn't in the history of any checkout of this project. "
        "Merge it, or name another"
    )


def check_out(
    sources: Sequence[Path], target: Path, commit: str, environ: Mapping[str, str]
) -> list[Path]:
    """Fill ``target`` with ``commit``. Return the folders of borrowed objects.

    A new worktree has no submodules, so they may come from a later one of ``sources``.
    """
    borrowed = [give_history(sources[0], target, environ)]
    (target / ".git/index").unlink(missing_ok=True)
    git(target, environ, "checkout", "--quiet", "--force", "--detach", commit)
    for entry in git(target, environ, "ls-files", "-zs").split("\0"):
        details, _, name = entry.partition("\t")
        if not details.startswith("160000"):
            continue
        if inner := [source / name for source in sources if is_repository(source / name)]:
            borrowed += check_out(inner, target / name, details.split()[1], environ)
    return borrowed


def _remotes(source: Path, environ: Mapping[str, str]) -> str:
    """The configuration of the remotes' addresses, without the passwords in them."""
    sections = []
    listed = git(source, environ, "remote", "--verbose")
    for name, url in re.findall(r"(?m)^([\w.-]+)\t([^\s\"\\]+) \(fetch\)", listed):
        public = re.sub(r"(?<=^https://)[^/]*@|(?<=^http://)[^/]*@", "", url)
        sections.append(f'[remote "{name}"]\nurl = "{public}"\npushurl = {os.devnull}\n')
    return "".join(sections)


def _copy_refs(source: Path, own: Path, environ: Mapping[str, str]) -> None:
    fields = "--format=%(HEAD)%00%(objectname)%00%(refname)%00%(symref)"
    # Libraries that read a repository without git insist on the header.
    head, packed = None, ["# pack-refs with: sorted \n"]
    for line in git(source, environ, "for-each-ref", fields, *_SHARED_REFS).splitlines():
        mark, commit, name, points_to = line.split("\0")
        if points_to:
            _write(own / name, f"ref: {points_to}\n")
        else:
            packed.append(f"{commit} {name}\n")
        if mark == "*":
            head = f"ref: {name}\n"
    _write(own / "packed-refs", "".join(packed))
    _write(own / "HEAD", head or _head_without_a_branch(source, environ))


def _head_without_a_branch(source: Path, environ: Mapping[str, str]) -> str:
    try:
        return git(source, environ, "rev-parse", "--verify", "HEAD")
    except GitError:
        # There is no commit yet.
        return "ref: " + git(source, environ, "symbolic-ref", "HEAD")


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", errors="surrogateescape")
