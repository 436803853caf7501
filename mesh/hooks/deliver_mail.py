"""Put a dialog's mail in front of its session."""

from collections.abc import Iterator

from mesh.briefing import note_notices
from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, SessionStarted
from mesh.hook_context import HookContext
from scanner.contracts.model import Status
from scanner.text.quote import inert, quoted


def deliver_mail(hook: HookContext, _: Event) -> Iterator[Notice]:
    if not hook.is_subagent:
        yield from hook.mailbox.unheard(hook.dialog, hook.context, hook.now, hook.trees)


def deliver_handoff(hook: HookContext, event: SessionStarted) -> Iterator[Notice]:
    if not (event.is_resumed or event.is_compacted):
        yield from note_notices.handoff(hook.workspace, hook.dialog, hook.now)


def remind_of_contracts(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Send the turn back, once, for a request that this session has seen and left unanswered."""
    state = hook.workspace.state
    for contract in state.contracts_near(hook.dialog):
        is_unanswered = contract.status is Status.OUTSTANDING and not contract.delivery
        is_ours = contract.owed_by[:1] == (hook.dialog,)
        is_seen = f"contract:{contract.key}" in hook.context.shown
        is_silenced = state.deliveries.is_silenced(contract.id, hook.dialog.id, hook.now)
        if is_unanswered and is_ours and is_seen and not is_silenced:
            text = (
                f"{inert(contract.giver)} has no answer to {quoted(contract.deliverable, 150)}. "
                f"Run `mesh contract accept|decline|done {contract.id}`, or tell the user why not."
            )
            yield Notice(f"reminder:{contract.key}", "", Rank.CONTRACT, text)
