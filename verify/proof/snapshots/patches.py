"""Tell by content whether a commit holds some work, so that squashes and reverts count."""

from collections.abc import Sequence
from dataclasses import dataclass

from verify.proof.snapshots.shadow import Merge, Shadow

_MOST_COMMITS = 30


@dataclass(frozen=True, slots=True)
class Patch:
    shadow: Shadow
    before: str
    after: str
    """Two trees that differ only in ``names``."""
    names: Sequence[str]
    commit: str | None
    """The commit that it ended in, if it was committed."""

    def is_whole_in(self, commit: str) -> bool:
        """Say whether applying it there would change nothing, or it was merged and not undone."""
        if self._is_behind(commit):
            return not self.is_absent_from(commit)
        return self._changes_nothing(self.before, self.after, commit)

    def is_taken_into(self, commit: str) -> bool:
        """Say the same, but allow for later edits of some of its files."""
        if self._is_behind(commit):
            return not self.is_absent_from(commit)
        merge = self._applied(self.before, self.after, commit)
        changed = {file.name for file in self.shadow.differences(commit, merge.tree)}
        return changed <= set(merge.conflicts) and bool(set(self.names) - set(merge.conflicts))

    def is_absent_from(self, commit: str) -> bool:
        """Say whether undoing it there would change nothing."""
        return self._changes_nothing(self.after, self.before, commit)

    def follow(self, since: str, tip: str, taken_at: str | None = None) -> str | None:
        """Return the commit at which ``tip``'s history took it in, unless a later one undid it.

        ``taken_at`` is the answer for ``since``. Later commits may edit the same lines, so each
        that touches its files is asked.
        """
        options = ("--reverse", "--first-parent", f"{since}..{tip}", "--", *self.names)
        touching = self.shadow.git("rev-list", *options).split()[-_MOST_COMMITS:]
        for commit in dict.fromkeys((*touching, tip)):
            if taken_at is None and self.is_whole_in(commit):
                taken_at = commit
            elif taken_at and self.is_absent_from(commit):
                taken_at = None
        return taken_at

    def _is_behind(self, commit: str) -> bool:
        return self.commit is not None and self.shadow.holds(commit, self.commit)

    def _changes_nothing(self, old: str, new: str, commit: str) -> bool:
        merge = self._applied(old, new, commit)
        return not merge.conflicts and merge.tree == self.shadow.tree_of(commit)

    def _applied(self, old: str, new: str, commit: str) -> Merge:
        shadow = self.shadow
        base = shadow.commit(old, (), "Before")
        sides = (shadow.commit(tree, [base], "After") for tree in (shadow.tree_of(commit), new))
        return shadow.merge(*sides)


def patch_between(
    shadow: Shadow, base: str, head: str, names: Sequence[str], commit: str | None
) -> Patch:
    """Return what ``head`` did to the files ``names`` since ``base``."""
    after = shadow.tree_of(head)
    old = {file.name: file.old for file in shadow.differences(base, after) if file.name in names}
    return Patch(shadow, shadow.with_files(after, old), after, list(old), commit)
