"""Report a compaction summary that contradicts layer 1 or 2 as belief drift."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.events import Compacted, Event
from mesh.extensions.layers.grants import grants_of, pins_of, uses_layers
from mesh.extensions.layers.slots import Slots, body_of
from mesh.extensions.layers.state import reminders_of
from mesh.hook_context import HookContext
from scanner.journal import records
from scanner.text.quote import inert, quoted
from scanner.text.secrets import mask

_MOST_CLASHES = 5


def compare_summary(hook: HookContext, event: Compacted) -> None:
    """Find where a compaction summary contradicts layer 1 or 2.

    This event can't reach the model, so what it finds waits for the next event that can.
    """
    if not uses_layers(hook.workspace, hook.dialog.project):
        return
    from mesh.extensions.layers.beliefs import contradiction

    project, summary = hook.dialog.project, event.summary
    slots = Slots(hook.workspace, project, hook.dialog.checkout, hook.trees)
    held = [(pin.file, pin.text) for pin in pins_of(hook.workspace, project)]
    files = (fact.file for fact in grants_of(hook.workspace, project, 2))
    held += [(file, body_of(file)) for file in files if slots.of(file).layer == 2]
    clashes = []
    for file, text in held:
        if clash := contradiction(text, summary):
            clashes.append((file, mask(clash[0]), mask(clash[1])))
    reminders_of(hook.session).clashes = clashes[:_MOST_CLASHES]
    drifts = [records.BeliefDrifted(project, hook.session.id, *found) for found in clashes]
    hook.workspace.record_or_hold(*drifts)


def correct_summary(hook: HookContext, _: Event) -> Iterator[Notice]:
    if hook.is_subagent:
        return
    reminders = reminders_of(hook.session)
    clashes, reminders.clashes = reminders.clashes, []
    for file, held, said in clashes:
        text = (
            f"Belief drift: the compaction summary says {quoted(said)}, but "
            f"{inert(file)} says {quoted(held)}. The file stands."
        )
        yield Notice(f"belief:{file}", hook.now.isoformat(), Rank.RULE, text, for_person=text)
