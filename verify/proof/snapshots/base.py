"""Bring a starting point up to date with what its checkout has since taken from main."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from scanner.errors import BadInput
from scanner.git import GitError, git
from scanner.proofs import Snapshot
from verify.proof.snapshots.branches import branch_of, commit_of, commits_made_in, default_branch
from verify.proof.snapshots.shadow import Shadow

_MOST_COMMITS = 5000


def with_main(
    shadow: Shadow, checkout: Path, start: Snapshot, today: Snapshot, main: str | None = None
) -> str:
    """Return a commit of what today's tree would be, had the checkout done no work of its own."""
    if not start.head or not today.head or (start.head == today.head and not today.dirty):
        return start.commit
    commit = start.commit
    for tip in _tips_of_main(checkout, shadow, today, main):
        shared = shadow.merge_base(today.head, tip)
        if shared not in (None, tip) and _has_copied(shadow, today, tip):
            shared = tip
        taken = _newest_by_others(shadow, checkout, shared, start.head)
        if taken and not shadow.holds(commit, taken):
            commit = shadow.commit(
                merged_preferring(shadow, commit, taken), (commit, taken), "With main"
            )
    return commit


def with_work(shadow: Shadow, base: str, work: Snapshot, today: Snapshot) -> str | None:
    """Add somebody else's ``work`` to ``base``, if only today's tree has taken it."""
    with suppress(GitError):
        if shadow.holds(base, work.commit):
            return None
        is_merged = bool(today.head and not work.dirty and shadow.holds(today.head, work.commit))
        if not (is_merged or _has_files_of(shadow, today, work)):
            return None
        tree = merged_preferring(shadow, base, work.commit)
        if tree != shadow.tree_of(base):
            return shadow.commit(tree, (base, work.commit), "With other work")
    return None


def _has_files_of(shadow: Shadow, today: Snapshot, work: Snapshot) -> bool:
    """Whether it came by a squash, a cherry-pick or a copy. Later edits may conflict with it."""
    merge = shadow.merge(today.commit, work.commit)
    changed = {file.name for file in shadow.differences(today.tree, merge.tree)}
    fork = shadow.merge_base(today.commit, work.commit)
    theirs = {file.name for file in shadow.differences(fork, work.tree)} if fork else set()
    return changed <= set(merge.conflicts) and bool(theirs - changed)


def fork_point(checkout: Path, environ: Mapping[str, str], base: str | None) -> str:
    """Return where the checkout left ``base``, or else the default branch."""
    if commit_of(checkout, environ, "HEAD") is None:
        raise BadInput("this repository has no commit yet, so there is nothing to compare with.")
    names = [base] if base else _names_of_main(checkout, environ, branch_of(checkout, environ))
    tips = list(filter(None, (commit_of(checkout, environ, name) for name in names)))
    if base and not tips:
        raise BadInput(f"there is no commit or branch {base}. Correct --base, or fetch it.")
    try:
        return git(checkout, environ, "merge-base", "HEAD", *tips or ["HEAD"]).strip()
    except GitError:
        advice = "Name another with --base or, in a shallow clone, run `git fetch --unshallow`."
        raise BadInput(f"this checkout shares no history with {base or 'main'}. {advice}") from None


def older_fork(shadow: Shadow, start: Snapshot, today: Snapshot) -> Snapshot | None:
    """Return where a later worktree left main, if that was before main's ``start``."""
    fork = shadow.merge_base(start.head, today.head) if start.head and today.head else None
    if fork is None or fork == start.head:
        return None
    return Snapshot(fork, shadow.tree_of(fork), fork)


def _tips_of_main(checkout: Path, shadow: Shadow, today: Snapshot, main: str | None) -> list[str]:
    names = _names_of_main(checkout, shadow.environ, today.branch, main)
    tips = (commit_of(checkout, shadow.environ, name) for name in names)
    return list(dict.fromkeys(filter(None, tips)))


def _names_of_main(
    checkout: Path, environ: Mapping[str, str], branch: str | None, main: str | None = None
) -> list[str]:
    """Return the refs that stand for main. On main itself, only the remote's count."""
    main = main or default_branch(checkout, environ)
    # A clone of one branch has no main of its own, and what it calls so may be that branch.
    usual = ["refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master"]
    if main is None:
        return usual
    names = [f"{main}@{{upstream}}", usual[0], f"refs/remotes/origin/{main}"]
    return [*names, *usual[1:]] if branch == main else [*names, f"refs/heads/{main}"]


def _has_copied(shadow: Shadow, today: Snapshot, tip: str) -> bool:
    """Whether main's changes are here without its commits, by a squash or an unfinished merge."""
    assert today.head
    if shadow.merge(today.commit, tip).tree != today.tree:
        return False
    # It looks the same when main has squashed this checkout's work, but then main came later.
    ours, mains = (int(shadow.git("log", "-1", "--format=%ct", one)) for one in (today.head, tip))
    return today.dirty or ours > mains


def _newest_by_others(shadow: Shadow, checkout: Path, shared: str | None, start: str) -> str | None:
    """Return the newest commit up to ``shared`` that holds none of the checkout's own work."""
    if shared is None:
        return None
    options = ("--topo-order", "--parents", f"--max-count={_MOST_COMMITS}")
    lines = shadow.git("rev-list", *options, shared, "--not", start).splitlines()
    own, newest = commits_made_in(checkout, shadow.environ), None
    holding_own: set[str] = set()
    for line in reversed(lines):
        commit, *parents = line.split()
        if commit in own or holding_own.intersection(parents):
            holding_own.add(commit)
        else:
            newest = commit
    return newest


def merged_preferring(shadow: Shadow, ours: str, theirs: str) -> str:
    """Merge two commits, and return the tree. A file that conflicts stays as in ``ours``."""
    merge = shadow.merge(ours, theirs)
    if not merge.conflicts:
        return merge.tree
    changed = shadow.differences(ours, merge.tree)
    return shadow.with_files(
        merge.tree, {d.name: d.old for d in changed if d.name in merge.conflicts}
    )
