"""Fit texts of any length into a part of the briefing, so that mail still has room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mesh.briefing.budget import room_for_notices, size_of
from mesh.briefing.notices import Notice, Rank
from mesh.hook_context import HookContext
from scanner.text.quote import inert, quoted

_MARGIN = 20
_SHARE_OF_MAIL = 0.3
_SHORTEST = 120
_CUT = " (cut: read the rest in the file)"


@dataclass(frozen=True, slots=True)
class Passage:
    key: str
    version: str
    heading: str
    text: str
    """As the file has it."""
    is_instruction: bool = False
    """The person's own words, which must not be quoted: the briefing calls quotes data."""

    def spelled(self, room: int) -> str:
        spell = inert if self.is_instruction else quoted
        most = room - len(self.heading) - 2
        while True:
            body = spell(self.text, max(most, 1))
            is_cut = len(self.text) > most and body.rstrip('"').endswith("…")
            line = f"{self.heading}: {body}{_CUT if is_cut else ''}"
            if size_of(line) <= room or most <= 1:
                return line
            most -= (size_of(line) - room + 1) // 2


def is_unheard(hook: HookContext, key: str, version: str) -> bool:
    return hook.is_subagent or hook.context.shown.get(key) != version


def fitted(
    hook: HookContext, passages: Sequence[Passage], rank: Rank, share: float
) -> Iterator[Notice]:
    """Yield the unheard ones, cut to fit. One that gets no room comes with the next prompt."""
    unheard = [p for p in passages if is_unheard(hook, p.key, p.version)]
    if not unheard:
        return
    room = left = room_for(hook, rank, share)
    chosen: list[Passage] = []
    for passage in unheard:
        left -= len(passage.heading) + min(_length(passage), _SHORTEST)
        # With the smallest briefing, waiting for more room would be waiting for ever.
        if left >= 0 or not (chosen or hook.told):
            chosen.append(passage)
    room -= sum(len(passage.heading) + 3 for passage in chosen)
    for passage, length in zip(chosen, shares(list(map(_length, chosen)), room), strict=True):
        text = passage.spelled(len(passage.heading) + length)
        yield Notice(passage.key, passage.version, rank, text)


def room_for(hook: HookContext, rank: Rank, share: float) -> int:
    """Return ``share`` of what is left by the notices before ``rank`` and by waiting mail."""
    budget = room_for_notices(hook.settings.briefing.characters) - _MARGIN
    sizes = [(n.rank <= max(rank, Rank.INTRODUCTION), size_of(n.text) + 3) for n in hook.told]
    ahead = sum(size for is_ahead, size in sizes if is_ahead)
    mail = sum(size for is_ahead, size in sizes if not is_ahead)
    return int((budget - ahead - min(mail, budget * _SHARE_OF_MAIL)) * share)


def shares(lengths: Sequence[int], room: int) -> list[int]:
    """Divide ``room``: short texts stay whole, and the long ones are cut alike."""
    given = list(lengths)
    for done, index in enumerate(sorted(range(len(given)), key=given.__getitem__)):
        given[index] = max(min(given[index], room // (len(given) - done)), 1)
        room -= given[index]
    return given


def _length(passage: Passage) -> int:
    return size_of(passage.text) + passage.text.count('"') + passage.text.count("\\") + 4
