"""Put approved memories into a session's briefing, and keep a store's other files out of it."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.extensions.layers import grants
from mesh.extensions.layers.inject import repetition
from mesh.extensions.memory.library import Library, open_library
from mesh.extensions.memory.memories import Memory
from mesh.hook_context import HookContext
from scanner.hashing import short_hash
from scanner.text.quote import inert, quoted

_LONGEST = 700
_LEAST_SHARED = 2
_LONGEST_TASK = 4000
_HOW = (
    'To have something remembered, run `mesh memory propose "TYPE: rule | TEXT: ..."` and let '
    "the user approve it. `mesh memory load TASK` prints what is approved."
)


def deliver(hook: HookContext, prompt: str) -> Iterator[Notice]:
    library = open_library(hook.workspace, hook.dialog)
    recalled = _recalled(hook, library)
    notices = {notice.key: notice for notice in _standing(hook, library)}
    task = prompt[:_LONGEST_TASK]
    if task and hook.settings.recall.enabled:
        matches = list(dict.fromkeys([*recalled, *library.matches(task, _LEAST_SHARED)]))
        best = matches[: hook.settings.recall.notes]
        for memory in library.with_prerequisites(best, library.limit):
            notice = _notice(hook, library, memory, Rank.RECALLED)
            notices.setdefault(notice.key, notice)
    yield from notices.values()
    if withheld := library.withheld:
        first = inert(f"{withheld[0].file}: {withheld[0].reason}", _LONGEST)
        text = f"Memory files withheld: {len(withheld)} (`mesh memory verify`). {first}"
        yield Notice("memory:withheld", short_hash(withheld), Rank.PROBLEM, text)
    yield Notice("memory:how", "", Rank.INTRODUCTION, _HOW)


def _recalled(hook: HookContext, library: Library) -> list[Memory]:
    hits = hook.found.hits if hook.found else []
    files = {hit.file for hit in hits if hit.inject}
    return [memory for memory in library.memories if memory.file in files]


def _standing(hook: HookContext, library: Library) -> Iterator[Notice]:
    """Yield the memories that every session gets.

    Half of the briefing stays free for refuted claims and contracts.
    """
    standing, room = library.standing, hook.settings.briefing.characters // 2
    for count, memory in enumerate(standing):
        notice = _notice(hook, library, memory, Rank.RULE)
        room -= len(notice.text)
        if room < 0:
            text = f"{len(standing) - count} more rules apply. Read them: `mesh memory load`"
            yield Notice("memory:more", str(len(standing)), Rank.RULE, text)
            return
        yield notice


def _notice(hook: HookContext, library: Library, memory: Memory, rank: Rank) -> Notice:
    """Word one memory for the briefing.

    A file that came with the repository has a hash, but not this person's approval.
    """
    text, name = memory.text(library.variant).removeprefix("- "), inert(memory.id, 100)
    grant = grants.grant_of(hook.workspace, memory.file)
    if grant and grant.checksum == grants.checksum_of(memory.page):
        told = f"Approved {memory.type} {name}: {inert(text, _LONGEST)}"
    else:
        told = f"Stored {memory.type} {name}, approved elsewhere: {quoted(text, _LONGEST)}"
    rest = f" The rest: {inert(memory.file)}" if len(text) > _LONGEST else ""
    version = short_hash(told)
    if grant and grant.layer == 2 and (due := repetition(hook)):
        version += f":{due}"
    return Notice(f"memory:{memory.file}", version, rank, told + rest, file=memory.file)
