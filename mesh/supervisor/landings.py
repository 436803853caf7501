"""Land each project's proved work in its own thread, so that a slow suite holds up no other."""

import threading
from contextlib import closing
from functools import partial

from mesh.landing.land_all import land_all
from mesh.landing.results import Options
from mesh.reports.job_pages import pull_request_text
from mesh.runtime.home import Home
from mesh.runtime.logs import log, log_failure
from mesh.verifier.asker import asker_in
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from scanner.errors import BadInput


class Landings:
    def __init__(self, home: Home, started_from: str) -> None:
        self._home = home
        self._started_from = started_from
        self._wanted: set[str] = set()
        self._threads: dict[str, threading.Thread] = {}

    @property
    def is_busy(self) -> bool:
        return bool(self._wanted or self._threads)

    def look_again(self, workspace: Workspace) -> None:
        grants = workspace.state.evidence.grants.values()
        self._wanted.update(grant.project for grant in grants if grant.land)

    def step(self) -> None:
        self._threads = {key: one for key, one in self._threads.items() if one.is_alive()}
        for project in self._wanted - self._threads.keys():
            self._wanted.remove(project)
            thread = threading.Thread(target=self._run, args=(project,), daemon=True)
            self._threads[project] = thread
            thread.start()

    def _run(self, project: str) -> None:
        try:
            workspace = Workspace(self._home)
            with closing(workspace.catalog):
                self._land(workspace, project)
        except (OSError, BadInput) as error:
            log(self._home, "supervisor", f"{project}: {error}")
        except Exception:
            log_failure(self._home, "supervisor")

    def _land(self, workspace: Workspace, project: str) -> None:
        if dialog := workspace.state.directory.at(project):
            options = Options(
                as_pull_request=workspace.settings_of(project).land.pr,
                describe=partial(pull_request_text, workspace),
                asker=asker_in(workspace, dialog, self._started_from),
            )
            for _ in land_all(workspace, project, options, only_news=True):
                start_verifier(workspace)
                if workspace.state.paused or not workspace.state.evidence.grant_of(project).land:
                    return
