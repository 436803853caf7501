"""Bring a starting point up to date with what its checkout has since taken from main."""

from pathlib import Path

from scanner.proofs import Snapshot
from verify.proof.snapshots.branches import commit_of, commits_made_in, default_branch
from verify.proof.snapshots.shadow import Shadow

_MOST_COMMITS = 5000


def with_main(shadow: Shadow, checkout: Path, start: Snapshot, today: Snapshot) -> str:
    """Return the tree that today's would be, had the checkout done no work of its own."""
    if not start.head or not today.head or (start.head == today.head and not today.dirty):
        return start.tree
    commit = start.commit
    for tip in _tips_of_main(checkout, shadow, today):
        shared = shadow.merge_base(today.head, tip)
        if shared not in (None, tip) and _has_copied(shadow, today, tip):
            shared = tip
        taken = _newest_by_others(shadow, checkout, shared, start.head)
        if taken and not shadow.holds(commit, taken):
            commit = shadow.commit(_merged(shadow, commit, taken), (commit, taken), "With main")
    return shadow.tree_of(commit)


def older_fork(shadow: Shadow, start: Snapshot, today: Snapshot) -> Snapshot | None:
    """Return where a later worktree left main, if that was before main's ``start``."""
    fork = shadow.merge_base(start.head, today.head) if start.head and today.head else None
    if fork is None or fork == start.head:
        return None
    return Snapshot(fork, shadow.tree_of(fork), fork)


def _tips_of_main(checkout: Path, shadow: Shadow, today: Snapshot) -> list[str]:
    """For a checkout that is on main itself, only the remote's main is other people's work."""
    main = default_branch(checkout, shadow.environ)
    if main is None:
        return []
    # A clone of one branch has no main of its own.
    names = [f"{main}@{{upstream}}", "refs/remotes/origin/HEAD", f"refs/remotes/origin/{main}"]
    if today.branch != main:
        names.append(f"refs/heads/{main}")
    tips = (commit_of(checkout, shadow.environ, name) for name in names)
    return list(dict.fromkeys(filter(None, tips)))


def _has_copied(shadow: Shadow, today: Snapshot, tip: str) -> bool:
    """Whether main's changes are here without its commits, by a squash or an unfinished merge."""
    assert today.head
    if shadow.merge(today.commit, tip).tree != today.tree:
        return False
    # It looks the same when main has squashed this checkout's work, but then main came later.
    ours, mains = (int(shadow.git("log", "-1", "--format=%ct", one)) for one in (today.head, tip))
    return today.dirty or ours > mains


def _newest_by_others(shadow: Shadow, checkout: Path, shared: str | None, start: str) -> str | None:
    """Main may hold the checkout's own work by now, which must not become its starting point."""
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


def _merged(shadow: Shadow, ours: str, theirs: str) -> str:
    """Where the two conflict, the starting point stays as it was."""
    merge = shadow.merge(ours, theirs)
    if not merge.conflicts:
        return merge.tree
    changed = shadow.differences(ours, merge.tree)
    return shadow.with_files(
        merge.tree, {d.name: d.old for d in changed if d.name in merge.conflicts}
    )
