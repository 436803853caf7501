"""Choose the memories for a task, prerequisites first."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from mesh.extensions.common.stores import Located, stores_of
from mesh.extensions.layers.grants import against_pins, grants_of, pins_of
from mesh.extensions.memory.memories import Memory
from mesh.extensions.memory.store import StoreContents, Withheld, read_store
from mesh.workspace import Workspace
from recall.terms import terms_of
from scanner.journal.records import Grant

SESSION = "current session"
_ALWAYS = {"always", "always-load", "session-start", "start-session"}


@dataclass(frozen=True)
class Library:
    """What one project can load: its own store, then the global one."""

    shelves: tuple[StoreContents, ...]
    memories: tuple[Memory, ...]
    variant: str
    limit: int
    withheld: tuple[Withheld, ...] = ()

    @property
    def intact(self) -> list[str]:
        withheld = {entry.file for entry in self.withheld}
        return [m.file for shelf in self.shelves for m in shelf.memories if m.file not in withheld]

    @cached_property
    def standing(self) -> list[Memory]:
        """What every session gets: the rules, and whatever is tagged for it."""
        chosen = [m for m in self.memories if m.type == "rule" or _ALWAYS & set(m.words("tags"))]
        return self.with_prerequisites(chosen, len(self.memories))

    def for_task(self, task: str) -> list[Memory]:
        if " ".join(task.lower().split()) == SESSION:
            return self.standing
        return self.with_prerequisites(self.matches(task), self.limit)

    def matches(self, task: str, least_shared: int = 1) -> list[Memory]:
        """Return the best first: the workspace's, then by shared words, then the newest."""
        terms = set(terms_of(task))
        matches = [m for m in self.memories if len(terms & m.terms) >= least_shared]
        matches.sort(key=lambda memory: memory.word("updated"), reverse=True)
        matches.sort(key=lambda m: (m.scope != "workspace", -len(terms & m.terms)))
        return matches

    def with_prerequisites(self, best_first: list[Memory], limit: int) -> list[Memory]:
        """Return up to ``limit`` memories, each after its prerequisites.

        At the limit, prerequisites displace every match but the best.
        """
        chosen: dict[Memory, None] = {}
        for memory in best_first:
            chain = [link for link in self._chain(memory) if link not in chosen]
            if not chosen and len(chain) > limit:
                return [*chain[: limit - 1], memory]
            if len(chosen) + len(chain) <= limit:
                chosen |= dict.fromkeys(chain)
        return list(chosen)

    def _prerequisites(self, memory: Memory) -> list[Memory]:
        shelf = next(shelf for shelf in self.shelves if shelf.store.scope == memory.scope)
        found = (shelf.find(reference) for reference in memory.words("depends_on"))
        return [other for other in found if other and other in self.memories]

    def _chain(self, memory: Memory) -> list[Memory]:
        """Return ``memory`` after all that it depends on. A cycle is cut where it closes."""
        ordered, seen, path = [], {memory}, [memory]
        while path:
            if below := next((m for m in self._prerequisites(path[-1]) if m not in seen), None):
                seen.add(below)
                path.append(below)
            else:
                ordered.append(path.pop())
        return ordered


def open_library(
    workspace: Workspace, place: Located, roles: Sequence[str] = (), by_hand: bool = False
) -> Library:
    """Read the memories that apply in a project.

    Memories of low confidence are loaded only when asked for ``by_hand``.
    """
    stores = stores_of(workspace, place)
    shelves = tuple(read_store(store) for store in stores if os.path.isdir(store.root))
    if not shelves:
        return Library((), (), "balanced", 0)
    settings, options = workspace.settings_of(place.project).memory, shelves[0].options
    wanted = frozenset(role.lower() for role in roles or settings.roles or options.roles)
    variant = options.variant if settings.variant == "auto" else settings.variant
    pins, demoted = pins_of(workspace, place.project), grants_of(workspace, place.project, 4)
    outranked = _outranked(shelves, tuple(pins), frozenset(grant.file for grant in demoted))
    return _library(shelves, outranked, wanted, variant, by_hand)


@lru_cache(maxsize=2)
def _outranked(
    shelves: tuple[StoreContents, ...], pins: tuple[Grant, ...], demoted: frozenset[str]
) -> tuple[Withheld, ...]:
    """Return the memories that the layers withhold.

    A rule may be pinned after a memory was approved, and a teammate's was never vetted.
    """
    found, pinned = [], {pin.file for pin in pins}
    for memory in (m for shelf in shelves for m in shelf.active if m.file not in pinned):
        if memory.file in demoted:
            reason = "it is in layer 4. Read it and run `mesh memory approve FILE`."
            found.append(Withheld(memory.file, reason))
        elif clash := against_pins(memory.content, pins):
            found.append(Withheld(memory.file, f"{clash} Archive the memory, or amend the rule."))
    return tuple(found)


@lru_cache(maxsize=2)
def _library(
    shelves: tuple[StoreContents, ...],
    outranked: tuple[Withheld, ...],
    wanted: frozenset[str],
    variant: str,
    by_hand: bool,
) -> Library:
    by_id: dict[str, Memory] = {}
    barred = {entry.file for entry in outranked}
    for memory in (m for shelf in shelves for m in shelf.active if m.file not in barred):
        own = memory.words("role", "roles")
        is_for_us = not (wanted and own) or wanted.intersection(own)
        if is_for_us and (by_hand or memory.word("confidence") != "low"):
            by_id.setdefault(memory.id.lower(), memory)
    withheld = (*(entry for shelf in shelves for entry in shelf.withheld), *outranked)
    return Library(shelves, tuple(by_id.values()), variant, shelves[0].options.limit, withheld)
