"""Hold a draft against the guards, layer 1 and what the store has already."""

import os
from dataclasses import astuple, replace

from mesh.extensions.layers.grants import against_pins
from mesh.extensions.layers.guards import has_secret, objection
from mesh.extensions.memory.candidates import Candidate
from mesh.extensions.memory.drafts import Draft
from mesh.extensions.memory.memories import Memory, overlap
from mesh.extensions.memory.render import replaced_lines, says_already
from mesh.extensions.memory.store import FOLDERS, StoreContents
from recall.terms import terms_of
from scanner.journal.records import Grant
from scanner.text.secrets import MASK

_UPDATE = 0.25
_RESEMBLANCE = 0.18
_LONGEST = 4000
_SHOWN = 200
_AS_NEW = ("none", "no", "new")


def vet(candidate: Candidate, store: StoreContents, pins: list[Grant]) -> Candidate:
    """Return ``candidate`` refused, or with the memory that it would update or resembles."""
    draft = candidate.draft
    if reason := fault_in(draft):
        # The guard sees through invisible characters, which masking doesn't.
        kind = draft.type if draft.type in FOLDERS else "unknown"
        shown = Draft(kind, MASK if has_secret(draft.text) else draft.text[:_SHOWN])
        return replace(candidate, draft=shown, refused=reason)
    if reason := candidate.refused or against_pins(draft.text, pins):
        return replace(candidate, refused=reason)
    for memory in store.active:
        if says_already(memory, draft):
            return replace(candidate, refused=f"the memory {memory.id} says so already")
    if draft.update and draft.update.lower() not in _AS_NEW:
        return _as_named_update(candidate, store, pins)

    score, nearest = _nearest(draft, store)
    if nearest is None or score < _RESEMBLANCE:
        return replace(candidate, resembles=None)
    if score >= _UPDATE and not draft.update and not _is_pinned(nearest, pins):
        return _updating(candidate, nearest)
    return replace(candidate, resembles=nearest.id)


def _as_named_update(candidate: Candidate, store: StoreContents, pins: list[Grant]) -> Candidate:
    name = candidate.draft.update
    target = store.find(name)
    if target is None:
        return replace(candidate, refused=f"there is no memory {name} to update")
    if _is_pinned(target, pins):
        return replace(candidate, refused=f"{target.id} is pinned as layer 1")
    return _updating(candidate, target)


def _updating(candidate: Candidate, target: Memory) -> Candidate:
    replaced = tuple(replaced_lines(candidate.draft, target))
    return replace(candidate, updates=target.id, replaces=replaced)


def _is_pinned(memory: Memory, pins: list[Grant]) -> bool:
    return any(pin.file == os.path.realpath(memory.file) for pin in pins)


def fault_in(draft: Draft) -> str | None:
    values = [v if isinstance(v, str) else "\n".join(v) for v in astuple(draft)]
    if sum(map(len, values)) > _LONGEST:
        return f"it is over {_LONGEST:,} characters. Split it"
    if reason := objection("\n".join(values)):
        return reason
    if draft.type not in FOLDERS:
        return "its TYPE must be rule, skill or knowledge"
    if not draft.text:
        return "it has no TEXT"
    if not all(value.replace("\n", "").replace("\u200d", "").isprintable() for value in values):
        return "it holds characters that can't be shown"
    if draft.confidence.lower() not in ("", "high", "medium", "low"):
        return "its CONFIDENCE must be high, medium or low"
    return None


def _nearest(draft: Draft, shelf: StoreContents) -> tuple[float, Memory | None]:
    """Return the memory most like a draft, and how alike they are.

    A memory is no duplicate of its prerequisite, nor of one for another role.
    """
    terms, roles = frozenset(terms_of(draft.text)), {role.lower() for role in draft.role}
    below = [shelf.find(reference) for reference in (*draft.depends_on, *draft.parent)]
    scored = [
        (overlap(terms, memory.terms), memory)
        for memory in shelf.active
        if memory.type == draft.type
        and memory not in below
        and roles <= set(memory.words("role", "roles"))
    ]
    return max(scored, key=lambda pair: pair[0], default=(0.0, None))
