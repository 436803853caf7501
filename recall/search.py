"""One search, the same for a prompt and for ``mesh recall``."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from recall import lexical, rerank, shortlist
from recall.hits import HIDDEN, Hit, Scope
from recall.query import terms_to_match
from recall.ranking import Scored, scored
from recall.schema import Selection
from recall.snapshot import Snapshot

Closeness = dict[int, list[float]]
"""How near each chunk of some notes is to the query, on the scale of `recall.scale`."""

Meaning = Callable[[Selection, list[int], int], Closeness | None]
"""Measures the given notes and so many of the nearest others; ``None`` if it can't now."""

_CANDIDATES = 20
# A note that words didn't propose ranks much as its closeness does, so fewer of those are needed.
_NEAREST = 10
# A boost takes a look-up and only settles near ties, so notes further back get none.
_RUNNERS_UP = 4


def search(
    snapshot: Snapshot,
    query: str,
    scope: Scope,
    k: int,
    *,
    room: int,
    meaning: Meaning | None = None,
    boosts: Mapping[str, float] = {},
    conversation: Callable[[], float] = float,
    judge: rerank.Judge | None = None,
    for_prompt: bool = False,
) -> list[Hit]:
    """Return the best ``k`` notes, of which at most ``room`` are marked for injection.

    ``meaning`` is called as late as possible, so that the query can be encoded meanwhile.
    ``conversation`` is called after it, and says how close the query is to mere conversation.
    ``judge`` can change the order, but not which notes a prompt would get.
    With ``for_prompt`` there are no hits unless one can be injected, which saves time.
    """
    selection = snapshot.select(scope)
    weights = lexical.Weights.of(terms_to_match(query), selection, snapshot)
    shares, most = weights.shares(), max(_CANDIDATES, 2 * k)
    matches = {}

    def match(ids: Iterable[int]) -> None:
        for note in snapshot.notes(ids):
            matches[note.id] = note, lexical.match(note, shares, weights.size)

    match(lexical.candidates(weights, selection, snapshot, most))
    depth = max(k, rerank.NOTES) if judge else k
    closeness = meaning(selection, list(matches), max(_NEAREST, 2 * depth)) if meaning else None
    match((closeness or {}).keys() - matches.keys())
    talk = conversation()

    def score(id_: int) -> Scored:
        if id_ not in matches:
            match([id_])
        return scored(*matches[id_], (closeness or {}).get(id_), weights, bool(closeness), talk)

    ranked = shortlist.best_first(map(score, list(matches)))
    if for_prompt and not any(entry.relevant for entry in ranked):
        return []
    ranked = shortlist.with_successors(ranked, selection, snapshot, score)
    best = _best(ranked, boosts, depth)
    hits = [*shortlist.hits(best[:k], snapshot, room), *shortlist.hits(best[k:], snapshot, 0)]
    return rerank.reranked(hits, best, snapshot, judge)[:k] if judge else hits


def _best(ranked: list[Scored], boosts: Mapping[str, float], k: int) -> list[Scored]:
    for contenders in (ranked[: k + _RUNNERS_UP], ranked):
        best = shortlist.distinct(shortlist.best_first(_boosted(contenders, boosts)), k)
        if len(best) == k or len(contenders) == len(ranked):
            break
    return best


def _boosted(entries: list[Scored], boosts: Mapping[str, float]) -> Iterator[Scored]:
    for entry in entries:
        if not (boost := boosts.get(entry.note.file)):
            yield entry
        elif boost != HIDDEN:
            yield replace(entry, score=entry.score + boost, why=entry.why | {"boost": boost})
