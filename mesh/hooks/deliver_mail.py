"""Put a dialog's mail, and the notes that fit the prompt, in front of its session."""

from datetime import datetime

from mesh.briefing import note_notices
from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from mesh.search.credit import settle_outcomes
from scanner.contracts.deadlines import describe_span
from scanner.contracts.model import Status
from scanner.text.quote import inert, quoted


def deliver_mail(turn: HookContext) -> None:
    if not turn.is_subagent:
        turn.notices += turn.mailbox.unheard(turn.dialog, turn.context, turn.now, turn.trees)


def deliver_handoff(turn: HookContext) -> None:
    if turn.text("source") not in ("resume", "compact"):
        for notice in note_notices.handoff(turn.workspace, turn.dialog, turn.now):
            turn.tell(notice)


def count_outcomes(turn: HookContext) -> None:
    state = turn.workspace.state
    if turn.session.scratch.get("settled") != state.revision:
        settle_outcomes(turn.workspace, state.contracts_near(turn.dialog))
        turn.session.scratch["settled"] = state.revision


def recall_notes(turn: HookContext) -> None:
    from mesh.search.find_notes import find_notes

    workspace, settings = turn.workspace, turn.settings.recall
    if not (turn.is_typed and settings.enabled):
        return
    found = find_notes(workspace, turn.dialog, turn.text("prompt"), settings.notes)
    turn.query_vector = found.vector
    for hit in found.hits:
        note = workspace.catalog.note(hit.file) if hit.inject else None
        if not note or _came_as_mail(turn, hit.file):
            continue
        author = workspace.author_name(hit.file, hit.folder) or "no dialog"
        age = describe_span(turn.now - datetime.fromtimestamp(hit.modified, turn.now.tzinfo))
        text = (
            f"Recalled {inert(hit.file)} ({inert(author)}, {age} old): {quoted(hit.passage, 600)}"
        )
        turn.tell(Notice(f"note:{hit.file}", note.digest[:8], Rank.RECALLED, text, file=hit.file))


def remind_of_contracts(turn: HookContext) -> None:
    """Send the turn back, once, for a request that this session has seen and left unanswered."""
    state = turn.workspace.state
    for contract in state.contracts_near(turn.dialog):
        is_unanswered = contract.status is Status.OUTSTANDING and not contract.delivery
        is_ours = contract.owed_by[:1] == (turn.dialog,)
        is_seen = f"contract:{contract.key}" in turn.context.shown
        is_silenced = state.deliveries.is_silenced(contract.id, turn.dialog.id, turn.now)
        if is_unanswered and is_ours and is_seen and not is_silenced:
            text = (
                f"{inert(contract.giver)} has no answer to {quoted(contract.deliverable, 150)}. "
                f"Run `mesh contract accept|decline|done {contract.id}`, or tell the user why not."
            )
            turn.tell(Notice(f"reminder:{contract.key}", "", Rank.CONTRACT, text))


def _came_as_mail(turn: HookContext, file: str) -> bool:
    """A contract's or message's own note says nothing that its notice didn't."""
    note, told = turn.workspace.catalog.note(file), {n.key for n in turn.notices}
    message = turn.workspace.state.messages.get(file)
    keys = {f"handoff:{file}", f"message:{message.id if message else ''}"}
    is_bare_step = bool(note and note.entries and note.name.startswith("contract_cnt_"))
    return is_bare_step or bool(
        keys & (told | turn.context.shown.keys() | turn.mailbox.old_news.keys())
    )
