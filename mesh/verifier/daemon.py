"""The verifier: runs the jobs that are due, several at once, then leaves."""

import signal
import sys
import threading
import time
from contextlib import closing

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.verifier.asker import asker_in
from mesh.verifier.jobs import carry_out, record_failure
from mesh.verifier.queue import Job, JobKind, due
from mesh.verifier.run_queue import cores
from mesh.workspace import Workspace
from scanner.errors import Busy
from scanner.files import locked
from verify.run.watchers import watched_by

_PAUSE_SECONDS = 0.05
_LONGEST_UNCHECKED_SECONDS = 2.0


class Cancelled(Exception):
    """The job is no longer due."""


class _Worker(threading.Thread):
    def __init__(self, home: Home, job: Job, started_from: str) -> None:
        super().__init__(daemon=True)
        self.job = job
        self.is_cancelled = False
        self.is_stuck = False
        """It failed, and so did recording that."""
        self._home = home
        self._started_from = started_from

    def run(self) -> None:
        try:
            workspace = Workspace(self._home)
            with closing(workspace.catalog):
                self._work(workspace)
        except Exception:
            self.is_stuck = True
            log_failure(self._home, "verifier")

    def _work(self, workspace: Workspace) -> None:
        try:
            with watched_by(self._stop_if_cancelled):
                asker = asker_in(workspace, self.job.dialog, self._started_from)
                carry_out(workspace, self.job, asker)
        except Cancelled:
            pass
        except Exception as error:
            log_failure(self._home, "verifier")
            record_failure(workspace, self.job, error)

    def _stop_if_cancelled(self, step: str) -> None:
        if self.is_cancelled:
            raise Cancelled


def work(workspace: Workspace, started_from: str) -> None:
    workers: list[_Worker] = []
    stuck: set[str] = set()
    while True:
        ended = [worker for worker in workers if not worker.is_alive()]
        stuck.update(worker.job.id for worker in ended if worker.is_stuck)
        workers = [worker for worker in workers if worker not in ended]
        workspace.refresh()
        jobs = {job.id: job for job in due(workspace) if job.id not in stuck}
        for worker in workers:
            worker.is_cancelled |= worker.job.id not in jobs
        for job in jobs.values():
            if _has_room(job, [worker.job for worker in workers]):
                workers.append(_Worker(workspace.home, job, started_from))
                workers[-1].start()
        if not workers:
            return
        _wait_for_news(workspace, workers)


def _has_room(job: Job, running: list[Job]) -> bool:
    """The run queue shares the cores between projects. Within one, proofs get the last core."""
    if any(other.subject == job.subject for other in running):
        return False
    if job.kind is JobKind.TURN:
        return not running
    own = [other for other in running if other.dialog.project == job.dialog.project]
    if job.kind is JobKind.PROOF:
        return sum(other.kind is JobKind.PROOF for other in own) < cores()
    return len(own) < max(cores() - 1, 1)


def _wait_for_news(workspace: Workspace, workers: list[_Worker]) -> None:
    revision, end = workspace.state.revision, time.monotonic() + _LONGEST_UNCHECKED_SECONDS
    while workspace.state.revision == revision and time.monotonic() < end:
        if not all(worker.is_alive() for worker in workers):
            return
        time.sleep(_PAUSE_SECONDS)
        workspace.refresh()


def main() -> None:
    home = Home.locate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        # One that is just leaving may not have seen the job that we were started for.
        with locked(home.run / "verifier.lock", timeout=1), processes.registered(home, "verifier"):
            workspace = Workspace(home)
            workspace.scan()
            work(workspace, started_from="".join(sys.argv[1:]))
    except Busy:
        pass
    except Exception:
        log_failure(home, "verifier")
