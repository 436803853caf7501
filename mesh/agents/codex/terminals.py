"""Find the terminal behind a Codex session, and wake the session only while that is open.

Interactive sessions run in one shared daemon, which keeps a session for a minute after `/quit`.
A message queued then would start a turn that nobody sees.
"""

import contextlib
import os
from collections.abc import Iterator
from itertools import pairwise

import psutil

from mesh.agents.codex.payloads import WAKE_LINE
from mesh.agents.json_paths import dig
from mesh.agents.transcripts import first_line, latest_lines
from mesh.events import Origin
from mesh.runtime import processes
from mesh.runtime.home import Home
from mesh.runtime.sessions import Session, live_sessions

_DAEMON = "app-server"
_WITHOUT_A_TERMINAL = {_DAEMON, "exec", "e", "queue", "mcp-server", "sandbox"}


def is_daemon(pid: int) -> bool:
    return _DAEMON in processes.arguments_of(pid)[:1]


def inspect(home: Home, session: Session, origin: Origin) -> None:
    session.attended = dig(first_line(origin.transcript), "payload", "originator") == "codex-tui"
    turn = next(latest_lines(origin.transcript, '"turn_context"'), None)
    if policy := dig(turn, "payload", "sandbox_policy", "type"):
        session.is_sandboxed = policy != "danger-full-access"
    elif not session.stopped_at:
        session.is_sandboxed = True
    # A turn goes on after `/quit`, and its end must not tie the session to another's terminal.
    if session.attended and origin.is_attended and not _is_open(session):
        session.terminals = _possible_terminals(home, session, origin.cwd)


def wake_command(home: Home, session: Session) -> list[str] | None:
    if not (session.attended and _is_open(session)) or _is_replaced(home, session):
        return None
    with contextlib.suppress(psutil.Error):
        program = psutil.Process(session.terminals[0][0]).exe()
        return [program, "queue", "--thread", session.id, "--message", WAKE_LINE]
    return None


def _is_open(session: Session) -> bool:
    """Say whether the session's terminal is still open.

    Where we can't tell which of several terminals is the session's, all must be open.
    """
    terminals = session.terminals
    return bool(terminals) and all(processes.is_alive(*terminal) for terminal in terminals)


def _is_replaced(home: Home, session: Session) -> bool:
    """Say whether a newer session has taken this one's terminal, as after `/clear`."""
    others = (other for other in live_sessions(home) if other.terminals == session.terminals)
    return len(session.terminals) == 1 and any(other.began > session.began for other in others)


def _possible_terminals(home: Home, session: Session, folder: str) -> list[tuple[int, float]]:
    if not is_daemon(session.pid):
        return [(session.pid, session.started)]
    found = dict(_terminals())
    here = [terminal for terminal in found if _is_same(found[terminal], folder)]
    taken = [other.terminals for other in live_sessions(home) if other.id != session.id]
    free = [terminal for terminal in here if [terminal] not in taken]
    return free or here or list(found)


def _is_same(folder: str, other: str) -> bool:
    """Say whether two paths name one folder.

    On macOS, names that differ in case or in Unicode form may be those of one folder.
    """
    try:
        return os.path.samefile(folder, other)
    except OSError:
        return False


def _terminals() -> Iterator[tuple[tuple[int, float], str]]:
    """Yield each of the user's interactive clients, with the folder that it works in."""
    processes.forget_terminal_devices()
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if not process.name().startswith("codex") or process.uids().real != os.getuid():
                continue
            arguments, started = process.cmdline()[1:], processes.start_time(process.pid)
            is_helper = not process.terminal() or not _WITHOUT_A_TERMINAL.isdisjoint(arguments)
            if started is None or is_helper:
                continue
            given = [value for flag, value in pairwise(arguments) if flag in ("-C", "--cd")]
            yield (process.pid, started), os.path.join(process.cwd(), *given)
