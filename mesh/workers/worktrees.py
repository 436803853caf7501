"""Make the worktree that a contract names, with all that its work builds on."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from mesh.dialogs.membership import join, rename
from mesh.merging.landed import is_landed, project_of
from mesh.merging.target import target_of
from mesh.merging.work_patches import proved_commit, shadow_for
from mesh.verifier.labs import given_tests
from mesh.workers.commits import git_as_user
from mesh.workspace import Workspace
from mesh.workspace.snapshots import kept_snapshot
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import GitError, git
from scanner.journal import records
from verify.proof.snapshots.branches import USUAL_NAMES, commit_of
from verify.run.copy.overlay import Replacement

_PLAIN_NAME = r"\w[\w.-]{0,59}"
# A branch of such a name could be taken for the target, with all its unproved work.
_RESERVED = (*USUAL_NAMES, "head")


def place_for(workspace: Workspace, main: Dialog, name: str) -> tuple[Path, str]:
    """Return a free folder beside the project, and a free branch."""
    short = name.partition("@")[2]
    if not re.fullmatch(_PLAIN_NAME, short) or ".." in short or short.endswith((".", ".lock")):
        raise BadInput(f'"{short}" can\'t name a worktree. Use letters, digits and . _ -')
    project, folder = Path(main.project), target_of(workspace, main.project).folder
    # Under a folder that it had before, it is the same dialog again.
    known = workspace.state.directory.named(name)
    first = Path(known.checkout) if known else project.with_name(f"{main.name}-{short}")
    path = next(one for one in _numbered(str(first)) if not os.path.lexists(one))
    branch = next(one for one in _numbered(short) if _is_free(folder, one))
    return Path(path), branch


def make_worktree(workspace: Workspace, main: Dialog, name: str, path: Path, branch: str) -> Dialog:
    """Make it from the target's tip, unless it is there. Its dialog gets the name ``name``."""
    if not (path / ".git").exists():
        target = target_of(workspace, main.project)
        _add(target.folder, path, branch, target.tip)
    dialog = join(workspace, Place(str(path.resolve()), main.project))
    return dialog if dialog.name == name else rename(workspace, dialog, name, [])


def bring_in(workspace: Workspace, dialog: Dialog, contract: Contract) -> None:
    """Add its prerequisites' work, and keep that as its starting point."""
    checkout = Path(dialog.checkout)
    for earlier in filter(None, (workspace.state.contract(n.lower()) for n in contract.after)):
        if project_of(workspace, earlier) == dialog.project:
            _take_work(workspace, checkout, earlier)
    start = kept_snapshot(workspace, dialog.checkout)
    workspace.record(records.StartKept(contract.key, dialog.id, start))


def write_given_tests(workspace: Workspace, dialog: Dialog, contract: Contract) -> None:
    """Write the giver's tests into the worktree, since its client may not read our copies."""
    for file in given_tests(workspace, contract) if contract.is_open else ():
        _write(Path(dialog.checkout), file)


def restore_worktree(workspace: Workspace, contract: Contract) -> str:
    """Make the worktree of a contract's work again, at its commit and with its files."""
    work, directory = contract.work, workspace.state.directory
    gone = directory.get(work.dialog) if work else None
    main = directory.at(gone.project) if gone else None
    if not (work and work.snapshot.head and gone and main) or os.path.lexists(gone.checkout):
        raise BadInput(f"{contract.id} has no work whose worktree is gone.")
    folder, branch = target_of(workspace, main.project).folder, work.snapshot.branch or contract.id
    if commit_of(folder, os.environ, f"refs/heads/{branch}") not in (None, work.snapshot.head):
        branch = contract.id
    _add(folder, Path(gone.checkout), branch, work.snapshot.head)
    restore_work(workspace, Path(gone.checkout), contract)
    return gone.checkout


def restore_work(workspace: Workspace, checkout: Path, contract: Contract) -> None:
    """Write the files that it changed, as they were when it was done."""
    work = contract.work
    assert work
    with shadow_for(workspace, str(checkout), [contract]) as shadow:
        for file in shadow.replacements(
            commit_of(checkout, os.environ, "HEAD") or "", work.snapshot.tree
        ):
            if file.name in work.changed_files:
                _write(checkout, file)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _is_free(folder: Path, branch: str) -> bool:
    """Say whether no branch, here or on a remote, has that name or begins with it as a folder."""
    patterns = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}", f"refs/remotes/*/{branch}/**")
    is_taken = git(folder, os.environ, "for-each-ref", "--count=1", *patterns)
    return not is_taken and branch.lower() not in _RESERVED


def _add(folder: Path, path: Path, branch: str, start: str) -> None:
    """Add a worktree, by force, since Git may still list one there whose folder was deleted."""
    has_branch = commit_of(folder, os.environ, f"refs/heads/{branch}")
    words = [str(path), branch] if has_branch else ["-b", branch, str(path), start]
    try:
        git(folder, os.environ, "worktree", "add", "--quiet", "--force", *words)
    except GitError as error:
        raise BadInput(f"Git can't make the worktree {path}: {error.cause}") from None


def _take_work(workspace: Workspace, checkout: Path, earlier: Contract) -> None:
    """Merge a prerequisite's work. A conflict is left to the worker, whose briefing names it."""
    assert earlier.work
    on_main = workspace.state.merges.on_main(earlier)
    worker = workspace.state.directory.get(earlier.work.dialog)
    commit = on_main.landed.commit if on_main else worker and proved_commit(worker, earlier)
    if not commit and not is_landed(workspace, earlier):
        restore_work(workspace, checkout, earlier)
    try:
        if commit:
            git_as_user(checkout, "merge", "--ff", "--no-edit", "--no-squash", "--quiet", commit)
    except GitError:
        with suppress(GitError):
            git(checkout, os.environ, "merge", "--abort")


def _write(checkout: Path, file: Replacement) -> None:
    path = checkout / file.name
    if not path.parent.resolve().is_relative_to(checkout.resolve()):
        raise BadInput(f"{file.name} would lie outside the worktree.")
    path.unlink(missing_ok=True)
    if file.content is None:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if file.mode == "120000":
        path.symlink_to(os.fsdecode(file.content))
    else:
        path.write_bytes(file.content)
        path.chmod(0o755 if file.mode == "100755" else 0o644)
