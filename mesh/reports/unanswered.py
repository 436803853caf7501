"""The requests that are ready, but that nobody is going to take without the person."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from mesh.briefing.mandates import gets_a_worker, has_mandate
from mesh.reports.needs import Need, title_of
from mesh.reports.stuck_sessions import QUIET_AFTER
from mesh.runtime.sessions import Session
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_span
from scanner.contracts.model import Contract


def unanswered(
    workspace: Workspace, contracts: Iterable[Contract], sessions: Sequence[Session], now: datetime
) -> Iterator[Need]:
    """Yield the contracts that nobody has taken on for a while.

    Without a mandate, a request for a dialog with no session is just mail that waits.
    """
    for contract in contracts:
        if not _awaits_a_taker(workspace, contract, now):
            continue
        owers = {dialog.id for dialog in contract.owers}
        own = [session for session in sessions if session.dialog in owers]
        waited = _waited(workspace, contract, own, now)
        if waited < QUIET_AFTER or any(session.busy or session.waiting for session in own):
            continue
        name = contract.owers[0].name
        text = f"{title_of(contract)} has had no answer for {describe_span(waited)}"
        if own:
            words = max(own, key=lambda session: session.stopped_at).last_words
            said = f' It last said: "{words}"' if words else ""
            yield Need("unanswered", contract.id, f"{text}, and {name} is idle.{said}")
        elif has_mandate(workspace, contract, contract.owers[0]):
            advice = f"{name} has no session. `mesh start {name}` starts one."
            yield Need("unanswered", contract.id, f"{text}: {advice}")


def _awaits_a_taker(workspace: Workspace, contract: Contract, now: datetime) -> bool:
    """Say whether someone on this host could take it on, and it isn't overdue yet."""
    is_here = bool(contract.owers) and not any(dialog.host for dialog in contract.owers)
    is_seen_to = contract.freed or contract.is_overdue(now) or gets_a_worker(workspace, contract)
    return is_here and workspace.state.is_ready(contract) and not is_seen_to


def _waited(
    workspace: Workspace, contract: Contract, sessions: Sequence[Session], now: datetime
) -> timedelta:
    earlier = filter(None, (workspace.state.contract(name.lower()) for name in contract.after))
    moments = [one.history[-1].at.timestamp() for one in (contract, *earlier)]
    moments += [session.stopped_at for session in sessions]
    return timedelta(seconds=now.timestamp() - max(moments))
