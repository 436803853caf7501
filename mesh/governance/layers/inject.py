"""Keep layers 1 and 2 in front of a session, and say when something departs from them."""

import os
from dataclasses import replace

from mesh.briefing.notices import Notice, Rank
from mesh.governance.layers.declarations import declaration_in
from mesh.governance.layers.grants import grants_of, pins_of, policy_file, rules_text, uses_layers
from mesh.governance.layers.slots import Slot, Slots, body_of
from mesh.governance.memory.places import stores_of
from mesh.governance.passages import Passage, tell_passages
from mesh.hook_context import HookContext
from scanner.journal.records import Grant
from scanner.text.quote import inert, one_line

_SHARE = 0.75
"""Of the room that is left, so that the next layer down still gets some."""


def count_turn(turn: HookContext) -> None:
    scratch = turn.session.scratch
    if turn.name == "SessionStart":
        scratch.pop("turns", None)
    elif uses_layers(turn.workspace, turn.dialog.project):
        scratch["turns"] = scratch.get("turns", 0) + 1


def inject_layers(turn: HookContext) -> None:
    """Compaction empties the session's context, which makes all of this unheard again."""
    if not uses_layers(turn.workspace, turn.dialog.project):
        return
    slots, due = _slots(turn), repetition(turn)
    pins, facts = pins_of(turn.workspace, turn.dialog.project), _facts(turn)
    tell_passages(
        turn, [_rule(turn, pin, due) for pin in pins], Rank.RULE, _SHARE if facts else 1.0
    )
    standing = [_fact(turn, fact, due) for fact in facts if slots.of(fact.file).layer == 2]
    tell_passages(turn, standing, Rank.RULE, _SHARE)
    for grant in (*pins, *facts):
        _tell_departure(turn, grant, slots.of(grant.file))


def report_policy(turn: HookContext) -> None:
    """A slip in the managed file would otherwise lift its rules in silence."""
    file = policy_file(turn.workspace)
    if file and (fault := declaration_in(file).fault):
        told = f"the managed policy isn't in force as layer 1: {fault}"
        text = f"Note that {inert(told)}"
        turn.tell(Notice("layer:policy", text, Rank.RULE, text, for_person=one_line(told)))


def mark_recalled(turn: HookContext) -> None:
    """Say which recalled notes no longer stand."""
    recalled = [n for n in turn.notices if n.key.startswith("note:")]
    is_used = bool(recalled) and uses_layers(turn.workspace, turn.dialog.project)
    for notice in recalled:
        file = os.path.realpath(notice.key.removeprefix("note:"))
        if not (is_used or declaration_in(file).body):
            continue
        slot, index = _slots(turn).of(file), turn.notices.index(notice)
        if slot.reason and slot.state != "unreadable":
            mark = f"\n  layer {slot.layer}, {slot.state}: {inert(slot.reason)}"
            turn.notices[index] = replace(notice, text=notice.text + mark)


def repetition(turn: HookContext) -> int:
    """Return a number that grows whenever layers 1 and 2 are due again."""
    period = turn.settings.layers.repeat_turns
    return int(turn.session.scratch.get("turns", 0) // period) if period else 0


def _facts(turn: HookContext) -> list[Grant]:
    """Approved memory brings its own files, by role and variant."""
    facts = grants_of(turn.workspace, turn.dialog.project, 2)
    stores = stores_of(turn.workspace, turn.dialog) if facts else ()
    roots = tuple(f"{store.root}/" for store in stores)
    return [fact for fact in reversed(facts) if not fact.file.startswith(roots)]


def _rule(turn: HookContext, pin: Grant, due: int) -> Passage:
    heading = f"Layer 1, the user's rules in {_name(turn, pin.file)}; nothing overrides them"
    version = f"{pin.checksum[:8]}:{due}"
    return Passage(f"layer:{pin.file}", version, heading, rules_text(pin), is_instruction=True)


def _fact(turn: HookContext, fact: Grant, due: int) -> Passage:
    witness = "its claims passed" if fact.by == "run" else "approved by the user"
    heading = f"Layer 2, {_name(turn, fact.file)} ({witness}); it outranks notes and summaries"
    return Passage(f"layer:{fact.file}", f"{fact.checksum[:8]}:{due}", heading, body_of(fact.file))


def _tell_departure(turn: HookContext, grant: Grant, slot: Slot) -> None:
    """A lapse is ordinary, and concerns only a session that was told the fact."""
    key, is_alarming = f"layer:{slot.file}", slot.state in ("drifted", "changed")
    if not (slot.reason and (is_alarming or key in turn.context.shown)):
        return
    told = f"{_name(turn, slot.file)} is {slot.state}: {inert(slot.reason)}."
    text = told if slot.layer == 1 else f"{told} Treat it as a hypothesis."
    # A fact's own key, so that it is told again should it come to stand again.
    key = f"changed:{slot.file}" if slot.layer == 1 else key
    version = f"{grant.checksum[:8]}:{slot.state}"
    for_person = one_line(told) if is_alarming else None
    turn.tell(Notice(key, version, Rank.RULE, text, for_person=for_person))


def _name(turn: HookContext, file: str) -> str:
    return inert(file.removeprefix(f"{turn.dialog.checkout}/"))


def _slots(turn: HookContext) -> Slots:
    return Slots(turn.workspace, turn.dialog.project, turn.dialog.checkout, turn.trees)
