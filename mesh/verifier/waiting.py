"""Wait for the verifier to finish with a contract, and say how it is getting on."""

import time
from collections.abc import Callable
from contextlib import nullcontext

from mesh.dialogs.caller import Caller
from mesh.runtime import processes
from mesh.verifier.asker import WAITER
from mesh.verifier.queue import due, start_verifier
from mesh.verifier.run_queue import progress_of, read_tickets
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from verify.run.watchers import tell_watchers

_PAUSE_SECONDS = 0.05
_PAUSES_BETWEEN_LOOKS = 10


def wait_while(
    workspace: Workspace,
    caller: Caller,
    contract: Contract,
    is_waiting: Callable[[Workspace, Contract], bool],
    seconds: float,
) -> Contract:
    """Keep the verifier running while ``is_waiting``, and return the contract as it then is."""
    own = caller.known_dialog(workspace)
    # A sandboxed agent's variables must not steer a process outside its sandbox.
    lends = own is not None and not caller.is_sandboxed
    end, pauses = time.monotonic() + seconds, 0
    with processes.registered(workspace.home, WAITER, own.id) if own and lends else nullcontext():
        while is_waiting(workspace, contract):
            if pauses % _PAUSES_BETWEEN_LOOKS == 0:
                start_verifier(workspace)
                tell_watchers(progress(workspace, contract))
            if time.monotonic() >= end:
                break
            time.sleep(_PAUSE_SECONDS)
            pauses += 1
            workspace.refresh()
            contract = workspace.state.contract(contract.key) or contract
    return contract


def progress(workspace: Workspace, contract: Contract) -> str:
    """Return the step that the contract's job is at, or its place in the queue."""
    tickets = read_tickets(workspace.home)
    for ticket in tickets:
        if ticket.contract == contract.key:
            return progress_of(ticket, tickets)
    started = {ticket.contract for ticket in tickets}
    jobs = [job for job in due(workspace) if job.subject not in started]
    own = next((job for job in jobs if job.subject == contract.key), None)
    if own is None:
        return "waiting for the verifier, which is paused" if workspace.state.paused else "waiting"
    place = [job for job in jobs if job.dialog.project == own.dialog.project].index(own) + 1
    return f"number {place} in the queue, with {len(tickets)} running" if tickets else "preparing"
