"""Keep layers 1 and 2 in front of a session, and say when something departs from them."""

import os
from collections.abc import Iterator
from dataclasses import replace

from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, SessionStarted
from mesh.extensions.common.passages import Passage, fitted
from mesh.extensions.common.stores import stores_of
from mesh.extensions.layers.declarations import declaration_in
from mesh.extensions.layers.grants import grants_of, pins_of, rules_text, uses_layers
from mesh.extensions.layers.slots import Slot, Slots, body_of
from mesh.extensions.layers.state import reminders_of
from mesh.hook_context import HookContext
from mesh.registry.signs import policy_file
from scanner.journal.records import Grant
from scanner.text.quote import inert, one_line

_SHARE = 0.75
"""Of the room that is left, so that the next layer down still gets some."""


def count_turn(hook: HookContext, event: Event) -> None:
    if isinstance(event, SessionStarted):
        reminders_of(hook.session).turns = 0
    elif uses_layers(hook.workspace, hook.dialog.project):
        reminders_of(hook.session).turns += 1


def inject_layers(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Put layers 1 and 2 into the briefing, unless the session has heard them.

    Compaction empties the session's context, which makes all of this unheard again.
    """
    if not uses_layers(hook.workspace, hook.dialog.project):
        return
    slots, due = _slots(hook), repetition(hook)
    pins, facts = pins_of(hook.workspace, hook.dialog.project), _facts(hook)
    yield from fitted(
        hook, [_rule(hook, pin, due) for pin in pins], Rank.RULE, _SHARE if facts else 1.0
    )
    standing = [_fact(hook, fact, due) for fact in facts if slots.of(fact.file).layer == 2]
    yield from fitted(hook, standing, Rank.RULE, _SHARE)
    for grant in (*pins, *facts):
        yield from _departure(hook, grant, slots.of(grant.file))


def report_policy(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Report a managed file whose declaration is broken.

    A slip in the managed file would otherwise lift its rules in silence.
    """
    file = policy_file(hook.workspace)
    if file and (fault := declaration_in(file).fault):
        told = f"the managed policy isn't in force as layer 1: {fault}"
        text = f"Note that {inert(told)}"
        yield Notice("layer:policy", text, Rank.RULE, text, for_person=one_line(told))


def mark_recalled(hook: HookContext, _: Event) -> None:
    """Add its layer and state to each recalled note that no longer stands."""
    told = []
    for notice in hook.told:
        is_recalled = notice.key.startswith("note:")
        remark = _remark(hook, notice.file) if is_recalled and notice.file else ""
        told.append(replace(notice, text=notice.text + remark))
    hook.told = tuple(told)


def _remark(hook: HookContext, path: str) -> str:
    file = os.path.realpath(path)
    if not (uses_layers(hook.workspace, hook.dialog.project) or declaration_in(file).body):
        return ""
    slot = _slots(hook).of(file)
    if not slot.reason or slot.state == "unreadable":
        return ""
    return f"\n  layer {slot.layer}, {slot.state}: {inert(slot.reason)}"


def repetition(hook: HookContext) -> int:
    """Return a number that grows whenever layers 1 and 2 are due again."""
    period = hook.settings.layers.repeat_turns
    return reminders_of(hook.session).turns // period if period else 0


def _facts(hook: HookContext) -> list[Grant]:
    """Return the project's facts, newest first, less those of approved memory.

    Approved memory brings its own files, by role and variant.
    """
    facts = grants_of(hook.workspace, hook.dialog.project, 2)
    stores = stores_of(hook.workspace, hook.dialog) if facts else ()
    roots = tuple(f"{store.root}/" for store in stores)
    return [fact for fact in reversed(facts) if not fact.file.startswith(roots)]


def _rule(hook: HookContext, pin: Grant, due: int) -> Passage:
    heading = f"Layer 1, the user's rules in {_name(hook, pin.file)}; nothing overrides them"
    version = f"{pin.checksum[:8]}:{due}"
    return Passage(f"layer:{pin.file}", version, heading, rules_text(pin), is_instruction=True)


def _fact(hook: HookContext, fact: Grant, due: int) -> Passage:
    witness = "its claims passed" if fact.by == "run" else "approved by the user"
    heading = f"Layer 2, {_name(hook, fact.file)} ({witness}); it outranks notes and summaries"
    return Passage(f"layer:{fact.file}", f"{fact.checksum[:8]}:{due}", heading, body_of(fact.file))


def _departure(hook: HookContext, grant: Grant, slot: Slot) -> Iterator[Notice]:
    """Report a pin or a fact that no longer stands as it was granted.

    A lapse is ordinary, and concerns only a session that was told the fact.
    """
    key, is_alarming = f"layer:{slot.file}", slot.state in ("drifted", "changed")
    if not (slot.reason and (is_alarming or key in hook.context.shown)):
        return
    told = f"{_name(hook, slot.file)} is {slot.state}: {inert(slot.reason)}."
    text = told if slot.layer == 1 else f"{told} Treat it as a hypothesis."
    # A fact's own key, so that it is told again should it come to stand again.
    key = f"changed:{slot.file}" if slot.layer == 1 else key
    version = f"{grant.checksum[:8]}:{slot.state}"
    for_person = one_line(told) if is_alarming else None
    yield Notice(key, version, Rank.RULE, text, for_person=for_person)


def _name(hook: HookContext, file: str) -> str:
    return inert(file.removeprefix(f"{hook.dialog.checkout}/"))


def _slots(hook: HookContext) -> Slots:
    return Slots(hook.workspace, hook.dialog.project, hook.dialog.checkout, hook.trees)
