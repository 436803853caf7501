"""The sessions that won't go on unless the person does something."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from mesh.briefing.mailbox import Mailbox
from mesh.reports.needs import Need
from mesh.runtime.sessions import Session, WaitingFor
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_span
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash

QUIET = "quiet"
QUIET_AFTER = timedelta(minutes=10)
_LONGEST_TOOL_CALL = timedelta(minutes=30)
_DOES = {
    WaitingFor.PERMISSION: "waits for permission",
    WaitingFor.QUESTION: "ended on a question",
    WaitingFor.API_ERROR: "was stopped by an error of its model's API",
    WaitingFor.WAKE_LIMIT: "has mail, but has used up its wakes",
}


@dataclass(frozen=True, slots=True)
class Stuck:
    dialog: Dialog
    need: Need


def stuck_sessions(
    workspace: Workspace, sessions: Sequence[Session], now: datetime
) -> Iterator[Stuck]:
    waiting = set()
    for session in sessions:
        dialog = workspace.state.directory.get(session.dialog)
        if dialog is None or (workspace.state.workers.of(dialog) and not session.attended):
            continue
        if need := _waiting(workspace, session, dialog, now):
            waiting.add(dialog)
            yield Stuck(dialog, need)
    for contract in workspace.state.contracts_under_way():
        holder = contract.holder
        if holder and holder not in waiting and _should_be_at_work(workspace, contract, holder):
            own = [session for session in sessions if session.dialog == holder.id]
            if need := _gone_quiet(contract, holder, own, now):
                yield Stuck(holder, need)


def _waiting(workspace: Workspace, session: Session, dialog: Dialog, now: datetime) -> Need | None:
    if session.waiting:
        reason, since, words = session.waiting.reason, session.waiting.since, session.waiting.words
    elif _is_out_of_wakes(workspace, session, dialog, now):
        reason, since, words = WaitingFor.WAKE_LIMIT, session.wakes.times[-1], session.last_words
    else:
        return None
    text = f"{dialog.name} {_DOES[reason]} ({_since(since, now)}){_quoted(words)}"
    unanswered = [
        contract.id
        for contract in workspace.state.contracts_near(dialog)
        if contract.status is Status.OUTSTANDING and contract.owed_by[:1] == (dialog,)
    ]
    if unanswered:
        text += f" {', '.join(unanswered[:5])} waits for you."
    return Need(reason, f"ses_{short_hash(session.client, since)}", text)


def _is_out_of_wakes(workspace: Workspace, session: Session, dialog: Dialog, now: datetime) -> bool:
    settings = workspace.settings_for(dialog).delivery
    context = workspace.state.deliveries.context(session.id)
    used = len(session.wakes.in_last_hour(now))
    if not (settings.wake and context and used and used >= settings.wakes_per_hour):
        return False
    unheard = Mailbox(workspace).unheard(dialog, context, now, Trees(workspace, 0.3))
    return any(notice.wakes and not notice.is_result for notice in unheard)


def _should_be_at_work(workspace: Workspace, contract: Contract, holder: Dialog) -> bool:
    state = workspace.state
    if contract.status not in (Status.ACCEPTED, Status.OUTSTANDING) or holder.host:
        return False
    if contract.disputed or state.workers.of(holder):
        return False
    if contract.involves(state.forgotten) or state.blockers_of(contract):
        return False
    # It may have passed a part on, and be waiting for that.
    return not any(
        c.is_open and c.asker == holder for c in state.contracts_near(holder) if c != contract
    )


def _gone_quiet(
    contract: Contract, holder: Dialog, sessions: list[Session], now: datetime
) -> Need | None:
    # A client may end a turn without telling us, and its session then looks busy for ever.
    lately = (now - _LONGEST_TOOL_CALL).timestamp()
    if any(session.busy and session.heard_at > lately for session in sessions):
        return None
    latest = max(sessions, key=lambda session: session.stopped_at, default=None)
    since = max(contract.history[-1].at.timestamp(), latest.stopped_at if latest else 0)
    if now.timestamp() - since < QUIET_AFTER.total_seconds():
        return None
    state = "has gone quiet" if latest else f"has no session. `mesh start {holder.name}` starts one"
    words = _quoted(latest.last_words if latest else "")
    text = f"{holder.name} took on {contract.id}, but {state} ({_since(since, now)}){words}"
    return Need(QUIET, f"ses_{short_hash(contract.id, since)}", text)


def _since(moment: float, now: datetime) -> str:
    return f"for {describe_span(timedelta(seconds=max(now.timestamp() - moment, 0)))}"


def _quoted(words: str) -> str:
    return f': "{words}"' if words else "."
