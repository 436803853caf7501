"""The verifier: works through the queue, then leaves."""

import os
import signal
import sys

from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.logs import log_failure
from mesh.runtime.sessions import live_sessions
from mesh.verifier.deliveries import check_start, prove
from mesh.verifier.execute import verify_claim
from mesh.verifier.note_claims import find_claim
from mesh.verifier.queue import dialog_of, due, unchecked_tip
from mesh.verifier.tree_runs import check_on_main
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status
from scanner.errors import Busy
from scanner.files import locked
from scanner.journal import records
from scanner.journal.evidence import QueuedClaim


def work(workspace: Workspace) -> None:
    while job := next(due(workspace), None):
        environ = _environment(workspace, job)
        if isinstance(job, Contract):
            _run_check(workspace, job, environ)
        else:
            if filed := find_claim(workspace, job.claim, job.file):
                verify_claim(workspace, filed, environ)
            if job.claim in workspace.state.evidence.queue:
                workspace.record(records.ClaimUnqueued(job.claim))
        workspace.refresh()


def _run_check(workspace: Workspace, contract: Contract, environ: dict[str, str]) -> None:
    dialog = dialog_of(workspace, contract)
    if contract.status is Status.DELIVERED:
        prove(workspace, contract, environ)
    elif contract.is_open:
        check_start(workspace, contract, environ)
    elif dialog and (tip := unchecked_tip(workspace, contract)):
        check_on_main(workspace, contract, dialog.project, tip, environ)


def _environment(workspace: Workspace, job: Contract | QueuedClaim) -> dict[str, str]:
    """Use the tools of a session in that dialog, not those of whoever started us."""
    dialog = dialog_of(workspace, job)
    for session in live_sessions(workspace.home):
        if dialog and session.dialog == dialog.id and session.tools:
            return {k: v for k, v in os.environ.items() if k != "VIRTUAL_ENV"} | session.tools
    return dict(os.environ)


def main() -> None:
    home = Home.locate()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        # One that is just leaving may not have seen the job that we were started for.
        with locked(home.run / "verifier.lock", timeout=1), processes.registered(home, "verifier"):
            workspace = Workspace(home)
            workspace.scan()
            work(workspace)
    except Busy:
        pass
    except Exception:
        log_failure(home, "verifier")
