"""Look at the projects for which a survey has been asked, at low priority, then leave."""

import contextlib
import os

from mesh.merging.conflicts import find_conflicts
from mesh.merging.landed import note_landed
from mesh.merging.survey import take_requests
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log, log_failure
from mesh.workspace import Workspace
from scanner.errors import BadInput, Busy
from scanner.files import locked


def main() -> None:
    home = Home.locate()
    os.nice(10)
    try:
        with (
            contextlib.suppress(Busy),
            locked(home.run / "survey.lock", timeout=1),
            processes.registered(home, "survey"),
        ):
            workspace = Workspace(home)
            for project in take_requests(home):
                _survey(workspace, project)
    except Exception:
        log_failure(home, "survey")


def _survey(workspace: Workspace, project: str) -> None:
    workspace.refresh()
    try:
        note_landed(workspace, project)
        find_conflicts(workspace, project)
    except (OSError, BadInput) as error:
        log(workspace.home, "survey", f"{project}: {error}")


if __name__ == "__main__":
    main()
