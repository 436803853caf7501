"""Have Git merge and commit as the repository is set up to, without touching a checkout."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mesh.merging.target import Target
from scanner.git import GitError, require_recent_git, run_git
from verify.proof.snapshots.shadow import Blob, Merge, Shadow, read_merge
from verify.run.copy.overlay import Replacement

_OF_ANOTHER_CHECKOUT = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
_LONGEST_SECONDS = 1800


class Repository:
    """Runs Git with the user's settings, in the target's ``checkout`` if it has one."""

    def __init__(
        self, shadow: Shadow, target: Target, checkout: Path | None, environ: Mapping[str, str]
    ) -> None:
        self.shadow = shadow
        self.target = target
        self.folder = checkout or target.folder
        self._has_checkout = checkout is not None
        self._environ = {k: v for k, v in environ.items() if k not in _OF_ANOTHER_CHECKOUT}

    def git(
        self, *arguments: str, stdin: bytes = b"", cwd: Path | None = None, **variables: str
    ) -> str:
        folder, environ = cwd or self.folder, self._environ | variables
        output = run_git(
            folder, environ, *arguments, stdin=stdin, seconds=_LONGEST_SECONDS, as_configured=True
        )
        return os.fsdecode(output).removesuffix("\n")

    def setting(self, name: str) -> str:
        """Return its value, with any spelling of a switch as ``true`` or ``false``."""
        with suppress(GitError):
            return self.git("config", "--type=bool-or-str", name)
        return ""

    def fast_forwards(self) -> str:
        """Return ``true``, ``false`` or ``only``, as `git merge` would on the target's branch."""
        options = self.setting(f"branch.{self.target.branch}.mergeOptions").split()
        meanings = {"--ff": "true", "--no-ff": "false", "--ff-only": "only"}
        chosen = [meanings[option] for option in options if option in meanings]
        return chosen[-1] if chosen else self.setting("merge.ff") or "true"

    def merge(self, head: str) -> Merge:
        """Merge with the target's attributes and drivers. New objects stay in the shadow."""
        require_recent_git()
        variables = {"GIT_OBJECT_DIRECTORY": str(self.shadow.filtered_objects)}
        folder = self.folder
        if not self._has_checkout:
            folder = self.shadow.attributes_of(self.target.tip)
            variables |= {
                "GIT_DIR": self.git("rev-parse", "--absolute-git-dir"),
                "GIT_WORK_TREE": str(folder),
                "GIT_INDEX_FILE": str(self.shadow.folder / "no-index"),
            }
        return read_merge(
            lambda *words: self.git(*words, stdin=b"", cwd=folder, **variables),
            self.target.tip,
            head,
        )

    def with_files(self, tree: str, files: Sequence[Replacement]) -> str:
        """Add files as `git add` would, with their filters and line ends."""
        blobs = {}
        for file in files:
            stored = self.git(
                *("hash-object", "-w", "--stdin", f"--path={file.name}"),
                stdin=file.content or b"",
                GIT_OBJECT_DIRECTORY=str(self.shadow.filtered_objects),
            )
            blobs[file.name] = Blob(file.mode, stored)
        return self.shadow.with_files(tree, blobs) if blobs else tree

    def take_in(self, tree: str, parents: Sequence[str]) -> None:
        """Copy what is new in ``tree`` into the repository."""
        self.git("unpack-objects", "-q", stdin=self.shadow.pack(tree, parents))
