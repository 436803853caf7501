"""Run the person's ``delivery.notify`` command, once for each thing that stops the work."""

import os
import subprocess
from collections.abc import Iterator
from datetime import datetime

from mesh.reports.needs import held_need
from mesh.reports.stuck_sessions import stuck_sessions
from mesh.reports.unanswered import unanswered
from mesh.reports.worker_needs import worker_needs
from mesh.runtime.logs import log
from mesh.runtime.sessions import live_sessions
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_deadline
from scanner.dialogs.viewer import PERSON
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.text.quote import one_line


def notify(workspace: Workspace, now: datetime) -> None:
    command, deliveries = workspace.settings.delivery.notify, workspace.state.deliveries
    if not command:
        return
    for subject, version, text in list(_occasions(workspace, now)):
        if (subject, version) in deliveries.notified or deliveries.is_silenced(subject, None, now):
            continue
        workspace.record(records.Notified(subject, version))
        argv = [os.path.expanduser(command[0]), *command[1:], one_line(f"Dialog Mesh: {text}", 300)]
        try:
            subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)
        except OSError as error:
            log(workspace.home, "sidecar", f"can't run delivery.notify: {error}")


def _occasions(workspace: Workspace, now: datetime) -> Iterator[tuple[str, str, str]]:
    """Yield what each is about, what makes it a new one, and what to say."""
    state = workspace.state
    current = state.current_contracts()
    contracts = [one for one in current if one.is_open and not one.involves(state.forgotten)]
    for contract in contracts:
        if contract.is_overdue(now):
            parties = f"{contract.giver} → {contract.receiver}"
            late = describe_deadline(contract.deadline, now)
            text = f"{contract.id} ({parties}) is {late}: {contract.deliverable}"
            yield contract.key, str(contract.deadline), text
        if contract.awaits_giver:
            yield contract.key, contract.delivery or "", f"held: {held_need(contract).text}"
    sessions = live_sessions(workspace.home)
    for stuck in stuck_sessions(workspace, sessions, now):
        yield stuck.need.id, stuck.need.kind, stuck.need.text
    for need in (
        *unanswered(workspace, contracts, sessions, now),
        *worker_needs(workspace, PERSON, now),
    ):
        yield need.id, need.kind, need.text
    for contract in current:
        failure = state.merges.failed_landing(contract)
        if why := contract.freed or (failure and not failure.is_for_agent and failure.reason):
            yield contract.key, short_hash(why), f"{contract.id} can't go on: {why}"
