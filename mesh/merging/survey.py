"""Ask for a project's worktrees and main to be looked at in the background."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import private_folder
from scanner.files import mtime_ns, write_atomically
from scanner.git import is_repository
from scanner.hashing import short_hash


def request_survey(home: Home, project: str) -> None:
    write_atomically(home.run / "surveys" / short_hash(project), project)


def take_requests(home: Home) -> Iterator[str]:
    while requests := _requests(home):
        with contextlib.suppress(FileNotFoundError):
            project = requests[0].read_text(encoding="utf-8")
            requests[0].unlink()
            yield project


def start_survey(home: Home) -> None:
    if _requests(home) and not processes.running(home, "survey"):
        processes.spawn(home, "mesh.merging")


class BranchWatch:
    """Notices that a branch has moved, for the cost of a few ``stat`` calls."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._stamps: dict[str, object] = {}

    def look(self) -> bool:
        """Ask for a survey of each project in which one has, and say whether any has."""
        state, before = self._workspace.state, dict(self._stamps)
        for project in state.projects_with_work():
            stamp = [mtime_ns(path) for path in _where_branches_are(Path(project))]
            if self._stamps.get(project) != stamp and any(stamp):
                self._stamps[project] = stamp
                request_survey(self._workspace.home, project)
        return self._stamps != before


def _where_branches_are(project: Path) -> list[Path]:
    """A branch such as ``release/2`` is in a folder of its own."""
    try:
        repository = private_folder(project) if is_repository(project) else project
    except OSError:
        return []
    walks = (os.walk(repository / "refs" / kind) for kind in ("heads", "remotes"))
    folders = [Path(folder) for walk in walks for folder, _, _ in walk]
    return [*folders, repository / "packed-refs", repository / "reftable"]


def _requests(home: Home) -> list[Path]:
    return sorted((home.run / "surveys").glob("[0-9a-f]*[0-9a-f]"))
