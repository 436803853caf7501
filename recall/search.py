"""One search, the same for a prompt and for ``mesh recall``."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from recall import lexical, shortlist
from recall.hits import Hit, Scope
from recall.query import terms_to_match
from recall.ranking import Scored, scored
from recall.schema import Selection
from recall.snapshot import Snapshot

Closeness = dict[int, list[float]]
"""How near each chunk of some notes is to the query, on the scale of `recall.scale`."""

Meaning = Callable[[Selection, list[int], int], Closeness | None]
"""Measures the given notes and so many of the nearest others; ``None`` if it can't now."""

_CANDIDATES = 20


def search(
    snapshot: Snapshot,
    query: str,
    scope: Scope,
    k: int,
    *,
    room: int,
    meaning: Meaning | None = None,
    boosts: Mapping[str, float] = {},
) -> list[Hit]:
    """Return the best ``k`` notes, of which at most ``room`` are marked for injection.

    ``meaning`` is called as late as possible, so that the query can be encoded meanwhile.
    """
    selection = snapshot.select(scope)
    weights = lexical.Weights.of(terms_to_match(query), selection, snapshot)
    shares, most = weights.shares(), max(_CANDIDATES, 2 * k)
    matches = {}

    def match(ids: Iterable[int]) -> None:
        for note in snapshot.notes(ids):
            matches[note.id] = note, lexical.match(note, shares, weights.size)

    match(lexical.candidates(weights, selection, snapshot, most))
    closeness = meaning(selection, list(matches), most) if meaning else None
    match((closeness or {}).keys() - matches.keys())

    def score(id_: int) -> Scored:
        if id_ not in matches:
            match([id_])
        entry = scored(*matches[id_], (closeness or {}).get(id_), weights, bool(closeness))
        if boost := boosts.get(entry.note.file):
            return replace(entry, score=entry.score + boost, why=entry.why | {"boost": boost})
        return entry

    ranked = shortlist.best_first(map(score, list(matches)))
    ranked = shortlist.with_successors(ranked, selection, snapshot, score)
    return list(shortlist.hits(shortlist.distinct(ranked, k), snapshot, room))
