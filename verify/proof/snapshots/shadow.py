"""A throwaway repository that borrows a project's objects.

It has no configuration, so Git finds no filter or merge driver to run in it.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scanner.git import GitError, for_git, git, is_repository, require_recent_git, run_git
from verify.files.git_index import has_own_filter
from verify.run.copy.overlay import Replacement

_UNCONFIGURED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
}
OUR_IDENTITY = {
    "GIT_AUTHOR_NAME": "Dialog Mesh",
    "GIT_AUTHOR_EMAIL": "mesh@localhost",
    "GIT_COMMITTER_NAME": "Dialog Mesh",
    "GIT_COMMITTER_EMAIL": "mesh@localhost",
}
_HOW_FILES_ARE_READ = r"^core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode)$"
_ABSENT = "000000"
_SUBMODULE = "160000"
_LINK = "120000"
_FILTERED = "filtered"


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    id: str


@dataclass(frozen=True, slots=True)
class Difference:
    name: str
    old: Blob | None
    new: Blob | None


@dataclass(frozen=True, slots=True)
class Merge:
    tree: str
    """Files that conflict hold Git's markers."""
    conflicts: tuple[str, ...]


class Shadow:
    """``filtering`` is the checkout, if its own Git may be asked to run its filters."""

    def __init__(self, folder: Path, environ: Mapping[str, str], filtering: Path | None) -> None:
        self.folder = folder
        self.filtering = filtering
        self.environ = environ
        self.index = folder / "index"
        path = {"PATH": environ.get("PATH", os.defpath)}
        self._variables = path | _UNCONFIGURED | OUR_IDENTITY | {"GIT_DIR": str(folder)}

    def git(
        self, *arguments: str, stdin: bytes = b"", cwd: Path | None = None, **variables: str
    ) -> str:
        output = run_git(cwd or self.folder, self._variables | variables, *arguments, stdin=stdin)
        return os.fsdecode(output).removesuffix("\n")

    def commit(self, tree: str, parents: Iterable[str], message: str, **variables: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git(
            "commit-tree", tree, *options, "-m", message, stdin=b"", cwd=None, **variables
        )

    @property
    def filtered_objects(self) -> Path:
        """Return where the repository's own Git may write. What is there has been filtered."""
        return self.folder / _FILTERED

    def read(self, name: str, blob: Blob) -> bytes:
        """Return a file as Git would check it out, with its filters and line ends."""
        if self.filtering and blob.mode != _LINK:
            # What the repository lacks was taken from the files, and never filtered.
            with suppress(GitError):
                arguments = ("cat-file", "--filters", f"--path={name}", blob.id)
                more = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{self.filtered_objects}"'}
                return run_git(self.filtering, for_git(self.environ) | more, *arguments)
        return run_git(self.folder, self._variables, "cat-file", "blob", blob.id)

    def text(self, name: str, blob: Blob | None) -> str | None:
        return self.read(name, blob).decode(errors="surrogateescape") if blob else None

    def store(self, content: bytes) -> str:
        return self.git("hash-object", "-w", "--stdin", stdin=content)

    def tree_of(self, commit: str) -> str:
        return self.git("rev-parse", "--verify", f"{commit}^{{tree}}")

    def names_in(self, tree: str) -> list[str]:
        return self.git("ls-tree", "-r", "-z", "--name-only", tree).split("\0")[:-1]

    def files_in(self, tree: str) -> dict[str, Blob]:
        rows = (
            row.split("\t", 1) for row in self.git("ls-tree", "-r", "-z", tree).split("\0")[:-1]
        )
        return {name: Blob(*details.split()[::2]) for details, name in rows if " blob " in details}

    def names_matching(self, tree: str, pattern: str) -> list[str]:
        try:
            found = self.git("grep", "-lzIE", "-e", pattern, tree)
        except GitError:
            return []
        return [entry.removeprefix(f"{tree}:") for entry in found.split("\0")[:-1]]

    def lines_holding(self, tree: str, words: Iterable[str], names: list[str]) -> dict[str, int]:
        """Count, for each of the files ``names``, the lines that hold any of ``words``."""
        listed = os.fsencode("\n".join(word for word in words if word.isprintable() and word))
        found = ""
        with suppress(GitError):
            if listed and names:
                found = self.git("grep", "-czIF", "-f", "-", tree, "--", *names, stdin=listed)
        rows = re.findall(r"([^\0]*)\0(\d+)\n?", found)
        return {name.removeprefix(f"{tree}:"): int(count) for name, count in rows}

    def text_in(self, tree: str, name: str) -> str:
        return self.git("cat-file", "blob", f"{tree}:{name}")

    def differences(self, old: str, new: str) -> list[Difference]:
        """List the files that differ between two trees or commits. Submodules are left out."""
        fields = self.git("diff-tree", "-r", "-z", "--no-renames", old, new).split("\0")[:-1]
        found = []
        for details, name in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, _ = details.removeprefix(":").split()
            if _SUBMODULE not in (old_mode, new_mode):
                found.append(Difference(name, _blob(old_mode, old_id), _blob(new_mode, new_id)))
        return found

    def line_counts(self, old: str, new: str) -> dict[str, tuple[int, int]]:
        """Return how many lines each file has gained and lost. A binary one counts as one each."""
        listed = self.git("diff-tree", "-r", "-z", "--no-renames", "--numstat", old, new)
        rows = (row.split("\t", 2) for row in listed.split("\0")[:-1])
        return {
            name: (1, 1) if plus == "-" else (int(plus), int(minus)) for plus, minus, name in rows
        }

    def moved_submodules(self, old: str, new: str) -> list[str]:
        fields = self.git("diff-tree", "-r", "-z", "--no-renames", old, new).split("\0")[:-1]
        changes = zip(fields[::2], fields[1::2], strict=True)
        return [name for details, name in changes if _SUBMODULE in details[1:].split()[:2]]

    def replacements(self, old: str, new: str) -> list[Replacement]:
        """Return the overlay that turns the files of ``old`` into those of ``new``."""
        return [
            Replacement(file.name, self.read(file.name, file.new), file.new.mode)
            if file.new
            else Replacement(file.name, None)
            for file in self.differences(old, new)
        ]

    def pack(self, tree: str, known: Iterable[str]) -> bytes:
        """Return the objects of ``tree`` that none of the commits ``known`` has."""
        wanted = "\n".join([tree, *(f"^{commit}^{{tree}}" for commit in known), ""]).encode()
        options = ("--revs", "--missing=allow-any", "--stdout", "-q")
        return run_git(self.folder, self._variables, "pack-objects", *options, stdin=wanted)

    def check_out(self, commit: str, names: Sequence[str], folder: Path) -> None:
        """Write some of a commit's files into ``folder``, as far as we have them."""
        own, listed = self.with_own_index("checked-out"), "".join(f"{name}\0" for name in names)
        own.git("read-tree", commit)
        with suppress(GitError):
            arguments = ("checkout-index", "--force", "-z", "--stdin")
            own.git(*arguments, stdin=os.fsencode(listed), cwd=folder, GIT_WORK_TREE=str(folder))

    def attributes_of(self, commit: str) -> Path:
        """Return a folder with the attributes files of the first commit that this is asked of."""
        folder = self.folder / "attributes"
        if not folder.exists():
            folder.mkdir()
            if names := [n for n in self.names_in(commit) if n.endswith(".gitattributes")]:
                self.check_out(commit, names, folder)
        return folder

    def with_own_index(self, name: str) -> "Shadow":
        shadow = Shadow(self.folder, self.environ, self.filtering)
        shadow.index = self.folder / name
        shadow._variables["GIT_INDEX_FILE"] = str(shadow.index)
        return shadow

    def patch(self, old: str, new: str, names: Sequence[str], context: int = 2) -> str:
        return self.git("diff-tree", "-p", f"-U{context}", "--no-renames", old, new, "--", *names)

    def merge(self, ours: str, theirs: str) -> Merge:
        """Merge with attributes such as merge=union, but with no driver of the repository's."""
        require_recent_git()
        files = self.attributes_of(ours)
        in_files = partial(self.git, cwd=files, GIT_WORK_TREE=str(files))
        return read_merge(in_files, ours, theirs)

    def with_files(self, tree: str, files: Mapping[str, Blob | None]) -> str:
        """Return ``tree`` with ``files`` put in, or taken out."""
        lines = [
            f"{blob.mode} {blob.id}\t{name}\0" if blob else f"0 {'0' * len(tree)}\t{name}\0"
            for name, blob in files.items()
        ]
        self.git("read-tree", tree)
        self.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
        return self.git("write-tree", "--missing-ok")

    def merge_base(self, one: str, other: str) -> str | None:
        try:
            return self.git("merge-base", one, other)
        except GitError:
            return None

    def holds(self, commit: str, ancestor: str) -> bool:
        return self.merge_base(commit, ancestor) == ancestor


def read_merge(run: Callable[..., str], ours: str, theirs: str) -> Merge:
    """Merge two commits with ``run``, which starts Git."""
    try:
        output = run(
            "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs
        )
    except GitError as error:
        if not error.output:
            raise
        tree, *conflicts = filter(None, os.fsdecode(error.output).split("\0"))
        # Git names no file when it can't tell where a folder was moved to.
        return Merge(tree, tuple(conflicts) or (".",))
    return Merge(output.partition("\0")[0], ())


@contextmanager
def shadow_of(
    checkout: Path,
    scratch: Path,
    environ: Mapping[str, str],
    stores: Iterable[Path] = (),
    is_trusted: bool = False,
) -> Iterator[Shadow]:
    """Yield a shadow of the repository at ``checkout``, if it is one, and of ``stores``."""
    scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="shadow-", dir=scratch) as name:
        folder = Path(name)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_text("ref: refs/heads/none\n", encoding="utf-8")
        borrowed = list(stores)
        if is_repository(checkout):
            borrowed.append(_take_after(checkout, folder, environ))
        _borrow(folder / _FILTERED, borrowed[len(borrowed) - is_repository(checkout) :])
        _borrow(folder / "objects", [*borrowed, folder / _FILTERED])
        may_filter = is_repository(checkout) and (
            is_trusted or not has_own_filter(checkout, environ)
        )
        yield Shadow(folder, environ, checkout if may_filter else None)


def _borrow(objects: Path, lenders: Sequence[Path]) -> None:
    (objects / "info").mkdir(parents=True)
    (objects / "info/alternates").write_bytes(os.fsencode("".join(f"{one}\n" for one in lenders)))


def _take_after(checkout: Path, folder: Path, environ: Mapping[str, str]) -> Path:
    """Have ``folder`` read files and history as the checkout does. Return the latter's objects."""
    asked = ("rev-parse", "--git-common-dir", "--show-object-format")
    common, hashing = git(checkout, environ, *asked).splitlines()
    shared = (checkout / common).resolve()
    lines = ["[extensions]", f"objectformat = {hashing}", "[core]", "repositoryformatversion = 1"]
    with suppress(GitError):
        for line in git(checkout, environ, "config", "--get-regexp", _HOW_FILES_ARE_READ).split(
            "\n"
        ):
            key, _, value = line.removeprefix("core.").partition(" ")
            if value.isalnum():
                lines.append(f"{key} = {value}")
    (folder / "config").write_text("\n".join([*lines, ""]), encoding="utf-8")
    with suppress(FileNotFoundError):
        shutil.copyfile(shared / "shallow", folder / "shallow")
    return shared / "objects"


def _blob(mode: str, name: str) -> Blob | None:
    return None if mode == _ABSENT else Blob(mode, name)
