"""Start the workers' turns that are due, and see to workers that have died or finished."""

import fcntl
import os
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from mesh.agents import AGENTS
from mesh.briefing.mandates import gets_a_worker, project_asked
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.sessions import live_sessions
from mesh.workers.clean_up import has_nothing_left_to_do, retire
from mesh.workers.due import contracts_due, is_to_be_done
from mesh.workers.roster import lock_file, note_death
from mesh.workspace import Workspace, now
from scanner.contracts.model import Contract
from scanner.dialogs.directory import party_key
from scanner.journal.records import Worker, WorkerState

_OF_A_SESSION = ("AI_AGENT", "MESH_DIALOG", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT")


class Staffing:
    def __init__(self, workspace: Workspace) -> None:
        self.is_busy = False
        """Some worker is at work, or will be without anything else happening."""
        self._workspace = workspace
        self._turns: dict[str, tuple[str, subprocess.Popen[bytes]]] = {}
        """Those that we started, by name, each with its project."""
        self._environs: dict[str, dict[str, str]] = {}

    def step(self) -> None:
        workspace, state = self._workspace, self._workspace.state
        self._turns = {name: turn for name, turn in self._turns.items() if turn[1].poll() is None}
        at_work = {name: project for name, (project, _) in self._turns.items()}
        is_waiting = False
        for name, worker in list(state.workers.all.items()):
            if worker.state is WorkerState.RETIRED or name in at_work:
                continue
            with _free_lock(workspace.home, name) as lock:
                if lock is None:
                    at_work[name] = worker.project
                else:
                    is_waiting |= self._see_to(name)
        for contract in contracts_due(workspace, now()):
            main = project_asked(workspace, contract.receiver, contract.asker or contract.opener)
            name = party_key(contract.receiver)
            assert main
            has_room = (
                list(at_work.values()).count(main.project)
                < state.evidence.grant_of(main.project).workers
            )
            if name not in at_work and has_room:
                self._start(contract, name, main.project)
                at_work[name] = main.project
        self.is_busy = bool(at_work) or is_waiting

    def _see_to(self, name: str) -> bool:
        """Deal with a worker that is in no turn. Say whether time alone will give it another."""
        workspace = self._workspace
        workspace.refresh()
        worker = workspace.state.workers.all[name]
        if worker.state is WorkerState.WORKING:
            _end_orphan(worker)
            note_death(workspace, worker, "we were killed while it ran")
            return True
        if has_nothing_left_to_do(workspace, worker):
            retire(workspace, worker)
            return False
        contract = workspace.state.contract(worker.contract)
        if contract is None or not gets_a_worker(workspace, contract):
            return False
        is_resting = worker.state is WorkerState.RESTING and is_to_be_done(workspace, contract)
        # Its session may take a moment to be seen to have ended.
        has_just_ended = 0 <= now().timestamp() - worker.ended < 3
        return (
            has_just_ended
            or worker.state is WorkerState.WAITING
            or (is_resting and bool(worker.retry_at))
        )

    def _start(self, contract: Contract, name: str, project: str) -> None:
        home = self._workspace.home
        with _free_lock(home, name) as lock:
            if lock is not None:
                environ = self._environ_for(contract, project) | processes.places(home)
                turn = processes.spawn(
                    home, "mesh.workers", contract.key, lock=lock, environ=environ
                )
                self._turns[name] = (project, turn)

    def _environ_for(self, contract: Contract, project: str) -> dict[str, str]:
        """Return the variables with which the person started the giver, its keys among them."""
        for session in live_sessions(self._workspace.home):
            if contract.asker and session.dialog == contract.asker.id:
                with suppress(psutil.Error):
                    self._environs[project] = psutil.Process(session.pid).environ() | session.tools
        environ = self._environs.get(project, os.environ)
        own = {*_OF_A_SESSION, *(name for one in AGENTS.values() for name in one.session_variables)}
        return {name: value for name, value in environ.items() if name not in own}


@contextmanager
def _free_lock(home: Home, name: str) -> Iterator[int | None]:
    """Yield a worker's lock, or None during a turn. A process that inherits it keeps it."""
    with lock_file(home, name).open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            yield file.fileno()


def _end_orphan(worker: Worker) -> None:
    """Kill a client whose turn has died. The next turn takes its conversation up."""
    if worker.client and processes.is_alive(*worker.client):
        with suppress(ProcessLookupError):
            os.killpg(worker.client[0], signal.SIGKILL)
