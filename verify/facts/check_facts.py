"""Check a fact against the local repository as it is now. Nothing of the project's is run."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scanner.errors import BadInput
from scanner.git import GitError, git, is_repository
from scanner.proofs import Fact, FactKind, Judgement, Verdict
from verify.files.tree import Listing, list_tree
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.shadow import shadow_of
from verify.proof.snapshots.take import take_snapshot


@dataclass(frozen=True)
class Repository:
    checkout: Path
    environ: Mapping[str, str]
    scratch: Path
    exclude: Sequence[Path] = ()
    others: Sequence[Path] = ()
    """The other projects that we know."""

    def git(self, *arguments: str) -> str:
        return git(self.checkout, self.environ, *arguments).strip()

    def commit(self, revision: str) -> str | None:
        return commit_of(self.checkout, self.environ, revision)

    def refs_holding(self, commit: str, *patterns: str) -> list[str]:
        options = ("--format=%(refname:short)", "--contains", commit)
        return self.git("for-each-ref", *options, *patterns).split()

    @cached_property
    def listing(self) -> Listing:
        return list_tree(self.checkout, self.environ, self.exclude)

    @cached_property
    def uncommitted(self) -> list[str]:
        with shadow_of(self.checkout, self.scratch, self.environ) as shadow:
            today = take_snapshot(shadow, self.checkout, self.exclude)
            if today.head is None:
                return self.listing.files
            names = (file.name for file in shadow.differences(today.head, today.tree))
            return [name for name in names if not self.listing.is_note(name)]


def check_fact(fact: Fact, repository: Repository, head: str | None, written: float) -> Judgement:
    """Say `stale` if it is false now, and `refuted` if it was so at the time ``written``.

    ``head`` is the commit that its author was on, if we know.
    """
    if fact.kind != "file" and not is_repository(repository.checkout):
        return _unknown("its checkout is no Git repository")
    try:
        judgement = _CHECKS[fact.kind](fact, repository, head or "HEAD", written)
    except (OSError, BadInput) as error:
        return _unknown(str(error))
    if not fact.is_certain and judgement.verdict in (Verdict.REFUTED, Verdict.STALE):
        return _unknown(f"{judgement.reason}, but it may mean something elsewhere")
    return judgement


def _commit(fact: Fact, repository: Repository, head: str, _: float) -> Judgement:
    name = fact.subject or head
    if commit := repository.commit(name):
        is_reachable = repository.git("rev-list", "-1", commit, "--not", "--all") == ""
        if is_reachable:
            return Judgement(Verdict.VERIFIED, f"{commit[:7]} is in the repository")
        return Judgement(Verdict.STALE, f"no branch holds {commit[:7]} any more")
    nested = [repository.checkout / folder for folder in repository.listing.repositories[1:]]
    for other in (*nested, *repository.others):
        if commit_of(other, repository.environ, name):
            return _unknown(f"{name} is a commit of {other}, not of this repository")
    if repository.git("rev-parse", "--is-shallow-repository") == "true":
        return _unknown(f"this shallow clone has no commit {name}")
    return Judgement(Verdict.REFUTED, f"there is no commit {name}")


def _pushed(fact: Fact, repository: Repository, head: str, _: float) -> Judgement:
    commit = repository.commit(fact.subject or head)
    if commit is None:
        return _unknown("it names no commit or branch of this repository")
    if remotes := repository.refs_holding(commit, "refs/remotes"):
        return Judgement(Verdict.VERIFIED, f"{remotes[-1]} holds {commit[:7]}")
    return _unknown(f"no local copy of a remote branch holds {commit[:7]}")


def _merged(fact: Fact, repository: Repository, head: str, _: float) -> Judgement:
    commit, target = repository.commit(fact.subject or head), fact.target or ""
    tip = repository.commit(target)
    if commit is None or tip is None:
        return _unknown("it names no commit or branch of this repository")
    names = (f"refs/heads/{target}", f"refs/remotes/{target}", f"refs/remotes/*/{target}")
    if holding := repository.refs_holding(commit, *names):
        return Judgement(Verdict.VERIFIED, f"{holding[0]} holds {commit[:7]}")
    lacks = f"{target} doesn't hold {commit[:7]}"
    if repository.git("remote"):
        return _unknown(f"{lacks} here, but a remote's may")
    try:
        fork = repository.git("merge-base", commit, tip)
    except GitError:
        return Judgement(Verdict.REFUTED, lacks)
    ours, theirs = (
        set(repository.git("diff-tree", "-r", "--name-only", fork, end).splitlines())
        for end in (commit, tip)
    )
    if ours & theirs:
        return _unknown(f"{lacks}, but it may have been squashed")
    return Judgement(Verdict.REFUTED, lacks)


def _clean(_: Fact, repository: Repository, __: str, written: float) -> Judgement:
    names = repository.uncommitted
    if not names:
        return Judgement(Verdict.VERIFIED, "nothing is uncommitted")
    earlier = [name for name in names if _changed_at(repository.checkout / name) <= written]
    shown = earlier or names
    more = f" and {len(shown) - 1} more are" if len(shown) > 1 else " is"
    return Judgement(Verdict.REFUTED if earlier else Verdict.STALE, f"{shown[0]}{more} uncommitted")


def _file(fact: Fact, repository: Repository, _: str, written: float) -> Judgement:
    name = (fact.subject or "").removeprefix("./")
    path = repository.checkout / name
    # The path may start at any folder, and Git may ignore the file.
    folders = {folder for file in repository.listing.files for folder in _folders_over(file)}
    inner = (repository.checkout / folder / name for folder in folders)
    if any(map(os.path.lexists, (path, *inner))):
        return Judgement(Verdict.VERIFIED, f"{name} exists")
    was_committed = is_repository(repository.checkout) and repository.git(
        "rev-list", "-1", "--all", "--", f":(literal){name}"
    )
    is_older = not was_committed and _changed_at(path) <= written
    return Judgement(Verdict.REFUTED if is_older else Verdict.STALE, f"there is no {name}")


def _folders_over(file: str) -> Iterator[str]:
    while file := os.path.dirname(file):
        yield file


def _changed_at(path: Path) -> float:
    """Return when it last changed. For a file that is gone, its folder tells."""
    existing = next(place for place in (path, *path.parents) if os.path.lexists(place))
    return existing.lstat().st_mtime


def _unknown(reason: str) -> Judgement:
    return Judgement(Verdict.UNVERIFIABLE, reason)


_CHECKS: dict[FactKind, Callable[[Fact, Repository, str, float], Judgement]] = {
    "commit": _commit,
    "pushed": _pushed,
    "merged": _merged,
    "clean": _clean,
    "file": _file,
}
