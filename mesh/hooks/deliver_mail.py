"""Put a dialog's mail in front of its session."""

from collections.abc import Iterator

from mesh.agents import AGENTS
from mesh.agents.agent import Waking
from mesh.briefing import note_notices
from mesh.briefing.mandates import has_mandate
from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, SessionStarted, Stopping
from mesh.hook_context import HookContext
from mesh.hooks.session import introduce
from mesh.hooks.waiting import ends_on_a_question
from mesh.runtime.launcher import write_launcher
from scanner.contracts.model import Contract, Status
from scanner.text.quote import inert, quoted


def deliver_mail(hook: HookContext, _: Event) -> Iterator[Notice]:
    if not (hook.is_subagent or hook.session.is_teammate):
        yield from hook.mailbox.unheard(hook.dialog, hook.context, hook.now, hook.trees)


def deliver_handoff(hook: HookContext, event: SessionStarted) -> Iterator[Notice]:
    if not (event.is_resumed or event.is_compacted):
        yield from note_notices.handoff(hook.workspace, hook.dialog, hook.now)


def interrupt(hook: HookContext, event: Event) -> Iterator[Notice]:
    """Between tool calls, say what can't wait and what would else cost a wake."""
    for notice in deliver_mail(hook, event):
        if notice.interrupts or notice.wakes:
            yield notice


def deliver_before_exit(hook: HookContext, event: Event) -> Iterator[Notice]:
    """Deliver urgent mail at the end of a turn, if the session would else miss it.

    For a session that nothing can wake, this is the last chance to hear.
    """
    if AGENTS[hook.session.agent].waking is Waking.NEVER:
        yield from interrupt(hook, event)
    elif not hook.session.attended:
        yield from (notice for notice in deliver_mail(hook, event) if notice.interrupts)


def catch_up(hook: HookContext, event: Event) -> Iterator[Notice]:
    """Tell a session whose start we missed what it would have heard then."""
    if not hook.is_subagent and "introduction" not in hook.context.shown:
        write_launcher(hook.workspace.home)
        yield from introduce(hook, event)
        yield from note_notices.handoff(hook.workspace, hook.dialog, hook.now)


def remind_of_contracts(hook: HookContext, event: Stopping) -> Iterator[Notice]:
    """Send the turn back, once, for a request that this session has seen and left unanswered."""
    for contract in hook.workspace.state.contracts_near(hook.dialog):
        if not _awaits_answer(hook, contract):
            continue
        may_ask = not has_mandate(hook.workspace, contract, hook.dialog)
        if may_ask and ends_on_a_question(event.message):
            continue
        text = (
            f"You haven't answered {inert(contract.giver)}'s request {contract.id}, "
            f"{quoted(contract.deliverable, 150)}. "
            f"Run `mesh contract accept|decline|done {contract.id}`, or tell the user why not."
        )
        yield Notice(f"reminder:{contract.key}", "", Rank.CONTRACT, text)


def _awaits_answer(hook: HookContext, contract: Contract) -> bool:
    state = hook.workspace.state
    if contract.status is not Status.OUTSTANDING or contract.delivery:
        return False
    if contract.owed_by[:1] != (hook.dialog,) or state.blockers_of(contract):
        return False
    is_seen = f"contract:{contract.key}" in hook.context.shown
    return is_seen and not state.deliveries.is_silenced(contract.id, hook.dialog.id, hook.now)
