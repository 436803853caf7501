"""Share the cores between the runs of all our processes, fairly between projects.

Each run has a ticket: a file that its process keeps locked, so that a killed one holds up nobody.
"""

import fcntl
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from mesh.runtime.home import Home
from scanner.files import locked
from verify.run.watchers import tell_watchers, watched_by

_PAUSE_SECONDS = 0.05


class Ticket(msgspec.Struct):
    project: str
    key: str | None
    """Equal runs have the same one. They go one after the other, so that the second is reused."""
    reaches_services: bool
    contract: str | None = None
    step: str | None = None
    """What it is doing, once it has started."""
    name: str = msgspec.field(default_factory=lambda: f"{time.time_ns()}-{os.urandom(4).hex()}")


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def in_order(tickets: Sequence[Ticket]) -> list[Ticket]:
    """Return those that wait: first the projects with the fewest runs, then the earliest."""
    running = Counter(ticket.project for ticket in tickets if ticket.step)
    waiting = [ticket for ticket in tickets if not ticket.step]
    return sorted(waiting, key=lambda ticket: (running[ticket.project], ticket.name))


def next_to_start(tickets: Sequence[Ticket], cores: int) -> Ticket | None:
    running = [ticket for ticket in tickets if ticket.step]
    for ticket in in_order(tickets):
        # A project whose tests hang must not keep the others from running at all.
        has_none = all(other.project != ticket.project for other in running)
        has_room = len(running) < (2 * cores if has_none else cores)
        if has_room and not any(_clash(ticket, other) for other in running):
            return ticket
    return None


def progress_of(ticket: Ticket, tickets: Sequence[Ticket]) -> str:
    if ticket.step:
        return ticket.step
    place = [other.name for other in in_order(tickets)].index(ticket.name) + 1
    running = sum(other.step is not None for other in tickets)
    return f"number {place} in the queue, with {running} running"


def read_tickets(home: Home) -> list[Ticket]:
    with _queue_lock(home):
        return _live_tickets(home)


@contextmanager
def turn(home: Home, ticket: Ticket) -> Iterator[None]:
    """Wait until the run may start, and show its steps to others while it lasts."""
    path = home.run / f"ticket-{ticket.name}"
    with _queue_lock(home):
        file = path.open("wb", buffering=0)
        fcntl.flock(file, fcntl.LOCK_EX)
        _write(file, ticket)

    def note_step(step: str) -> None:
        if step != ticket.step:
            ticket.step = step
            with _queue_lock(home):
                _write(file, ticket)

    try:
        _wait(home, ticket, file)
        with watched_by(note_step):
            yield
    finally:
        with file, _queue_lock(home):
            path.unlink(missing_ok=True)


def _wait(home: Home, ticket: Ticket, file: BinaryIO) -> None:
    while True:
        with _queue_lock(home):
            tickets = [ticket, *(one for one in _live_tickets(home) if one != ticket)]
            if next_to_start(tickets, cores()) == ticket:
                ticket.step = "copying"
                _write(file, ticket)
                return
        tell_watchers(progress_of(ticket, tickets))
        time.sleep(_PAUSE_SECONDS)


def _clash(one: Ticket, other: Ticket) -> bool:
    is_equal = one.key is not None and one.key == other.key
    return is_equal or (one.reaches_services and other.reaches_services)


def _live_tickets(home: Home) -> list[Ticket]:
    tickets = []
    for path in home.run.glob("ticket-*"):
        if not _is_held(path):
            path.unlink(missing_ok=True)
        elif content := path.read_bytes():
            tickets.append(msgspec.json.decode(content, type=Ticket))
    return tickets


def _is_held(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _write(file: BinaryIO, ticket: Ticket) -> None:
    file.seek(0)
    file.truncate()
    file.write(msgspec.json.encode(ticket))


def _queue_lock(home: Home) -> AbstractContextManager[None]:
    return locked(home.run / "queue.lock")
