"""Report a compaction summary that contradicts layer 1 or 2 as belief drift."""

from mesh.briefing.notices import Notice, Rank
from mesh.governance.layers.grants import grants_of, pins_of, uses_layers
from mesh.governance.layers.slots import Slots, body_of
from mesh.hook_context import HookContext
from scanner.journal import records
from scanner.text.quote import inert, quoted
from scanner.text.secrets import mask

_MOST_CLASHES = 5


def compare_summary(turn: HookContext) -> None:
    """PostCompact can't reach the model, so what it finds waits for the next event that can."""
    if not uses_layers(turn.workspace, turn.dialog.project):
        return
    from mesh.governance.beliefs import contradiction

    project, summary = turn.dialog.project, turn.text("compact_summary")
    slots = Slots(turn.workspace, project, turn.dialog.checkout, turn.trees)
    held = [(pin.file, pin.text) for pin in pins_of(turn.workspace, project)]
    files = (fact.file for fact in grants_of(turn.workspace, project, 2))
    held += [(file, body_of(file)) for file in files if slots.of(file).layer == 2]
    clashes = [
        {"file": file, "held": mask(clash[0]), "said": mask(clash[1])}
        for file, text in held
        if (clash := contradiction(text, summary))
    ]
    turn.session.scratch["clashes"] = clashes[:_MOST_CLASHES]
    for found in clashes:
        terms = (found["file"], found["held"], found["said"])
        turn.workspace.record_or_hold(records.BeliefDrifted(project, turn.session.id, *terms))


def correct_summary(turn: HookContext) -> None:
    for clash in () if turn.is_subagent else turn.session.scratch.pop("clashes", ()):
        text = (
            f"Belief drift: the compaction summary says {quoted(clash['said'])}, but "
            f"{inert(clash['file'])} says {quoted(clash['held'])}. The file stands."
        )
        key = f"belief:{clash['file']}"
        turn.tell(Notice(key, turn.now.isoformat(), Rank.RULE, text, for_person=text))
