"""Run the repository's commit hooks on a merge, in a checkout of their own."""

import os
import posixpath
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from mesh.landing.repository import Repository
from scanner.errors import BadInput
from scanner.git import GitError
from scanner.text.quote import one_line
from scanner.text.secrets import mask

# A hook may do no more than start what these files name.
_MANAGERS = (
    ".pre-commit-config.",
    "lefthook",
    ".lefthook",
    ".husky/",
    ".overcommit",
    ".lintstaged",
)
_DEPENDENCIES = ("node_modules", ".venv")


class CommitHooks:
    def __init__(self, repository: Repository, is_merge: bool) -> None:
        self._repository = repository
        asked = ("rev-parse", "--path-format=absolute", "--git-path", "hooks")
        self._folder = Path(repository.git(*asked))
        names = (
            "pre-merge-commit" if is_merge else "pre-commit",
            "prepare-commit-msg",
            "commit-msg",
        )
        self.names = [name for name in names if os.access(self._folder / name, os.X_OK)]

    def changed_by(self, names: Collection[str]) -> str | None:
        """Return one of the files ``names`` that is a hook, or that a hook names or obeys."""
        checkout, hooks = self._repository.folder, [self._folder / name for name in self.names]
        # A manager's hook starts the one of the same name a folder up.
        hooks += [self._folder.parent / name for name in self.names]
        hooks = [hook.resolve() for hook in hooks if hook.is_file()]
        text = "\n".join(hook.read_text(encoding="utf-8", errors="replace") for hook in hooks)
        is_npm = any(word in text for word in ("npm ", "npx ", "pnpm ", "yarn "))
        for name in sorted(names) if hooks else ():
            path = checkout / name
            is_hook = path in hooks or path.is_relative_to(self._folder)
            is_obeyed = name.startswith(_MANAGERS) or (is_npm and name == "package.json")
            if is_hook or is_obeyed or (len(name) > 3 and posixpath.basename(name) in text):
                return name
        return None

    def run(self, tree: str, parents: Sequence[str], message: str) -> str:
        """Run the hooks, and return the message as they leave it."""
        if not self.names:
            return message
        with tempfile.TemporaryDirectory(dir=self._repository.shadow.folder) as scratch:
            checkout, private = Path(scratch, "files"), Path(scratch, "git")
            self._check_out(checkout, private, tree, parents)
            file = private / "MERGE_MSG"
            file.write_text(message, encoding="utf-8")
            arguments = {"prepare-commit-msg": (str(file), "merge"), "commit-msg": (str(file),)}
            for name in self.names:
                self._run_one(checkout, name, arguments.get(name, ()))
            if self._repository.git("write-tree", cwd=checkout) != tree:
                raise BadInput("a commit hook changed the files, so they are no longer what ran.")
            return self._repository.git("stripspace", "--strip-comments", stdin=file.read_bytes())

    def _check_out(self, checkout: Path, private: Path, tree: str, parents: Sequence[str]) -> None:
        """Make a worktree in mid-merge that the repository doesn't list, so none is left behind."""
        repository = self._repository
        common = repository.git("rev-parse", "--path-format=absolute", "--git-common-dir")
        files = {
            checkout / ".git": f"gitdir: {private}",
            private / "commondir": common,
            private / "HEAD": f"ref: refs/heads/{repository.target.branch}",
        }
        if len(parents) > 1:
            files[private / "MERGE_HEAD"] = parents[1]
        for path, text in files.items():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(os.fsencode(f"{text}\n"))
        repository.git("read-tree", "--reset", "-u", tree, cwd=checkout)
        for name in _DEPENDENCIES:
            if (repository.folder / name).is_dir() and not (checkout / name).exists():
                (checkout / name).symlink_to(repository.folder / name)

    def _run_one(self, checkout: Path, name: str, arguments: Sequence[str]) -> None:
        words = ("-c", f"core.hooksPath={self._folder}", "hook", "run", name, "--", *arguments)
        try:
            self._repository.git(*words, cwd=checkout, GIT_EDITOR=":")
        except GitError as error:
            said = f": {one_line(mask(error.cause), 300)}" if error.cause else ""
            raise BadInput(f"the repository's {name} hook refuses the commit{said}") from None
