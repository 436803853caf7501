"""From scored notes to hits: successors stand in for old notes, and copies appear once."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from recall.hits import Hit
from recall.ranking import Scored
from recall.schema import Selection
from recall.snapshot import Snapshot

_SAME_NOTE = 0.85
_OUTDATED_PENALTY = 0.5
# Beside a clear answer, a note that scores this much less is a distraction.
_FAR_BEHIND = 0.5


def with_successors(
    ranked: list[Scored], selection: Selection, snapshot: Snapshot, score: Callable[[int], Scored]
) -> list[Scored]:
    """Give an outdated note's place to its successor, which may share no word with the query."""
    current = {entry.note.id: entry for entry in ranked}
    for old in ranked:
        latest = _latest(old.note.id, snapshot)
        if latest is None and not old.note.retired:
            continue
        why = old.why | {"quiet": "it is archived or superseded"}
        if latest is not None and selection.holds(latest):
            heir = current.get(latest) or score(latest)
            why["superseded_by"] = heir.note.file
            if not heir.note.retired:
                current[latest] = replace(
                    heir,
                    score=max(heir.score, old.score),
                    relevant=heir.relevant or old.relevant,
                    why=heir.why | {"supersedes": old.note.file},
                )
        lowered = old.score - _OUTDATED_PENALTY
        current[old.note.id] = replace(
            old, score=lowered, relevant=False, nearly_relevant=False, why=why
        )
    return best_first(current.values())


def best_first(entries: Iterable[Scored]) -> list[Scored]:
    return sorted(entries, key=lambda entry: (-entry.score, -entry.note.modified, entry.note.file))


def distinct(ranked: list[Scored], most: int) -> list[Scored]:
    """Drop near copies of a note. The newest stays, in the better place."""
    kept: list[Scored] = []
    vocabularies: list[set[str]] = []
    for entry in ranked:
        terms = set(entry.note.terms.partition("\n")[2].split())
        alike = (at for at, other in enumerate(vocabularies) if _alike(terms, other))
        twin = next((at for at in alike if not _older_says_more(entry, kept[at])), None)
        if twin is None:
            if len(kept) == most:
                break
            kept.append(entry)
            vocabularies.append(terms)
        elif entry.relevant >= kept[twin].relevant and _is_newer(entry, kept[twin]):
            kept[twin] = replace(entry, score=kept[twin].score)
    return kept


def hits(ranked: list[Scored], snapshot: Snapshot, room: int) -> Iterator[Hit]:
    """Turn ranked notes into hits, and mark those that a prompt gets.

    ``room`` is how many notes a prompt may get.
    """
    best = max((entry.score for entry in ranked if entry.relevant), default=0.0)
    # Once a prompt is known to be about the notes, one that falls just short is likely right too.
    is_answered = any(entry.relevant for entry in ranked[:room])
    for entry in ranked:
        note, why = entry.note, dict(entry.why)
        if not (entry.relevant or (is_answered and entry.nearly_relevant)):
            why.setdefault("quiet", "too little evidence")
        elif entry.score < best - _FAR_BEHIND:
            why["quiet"] = "far behind the best note"
        elif room <= 0:
            why["quiet"] = "no room in the prompt"
        inject = "quiet" not in why
        room -= inject
        passage = snapshot.chunks(note.id)[entry.chunk].passage
        yield Hit(note.file, note.folder, note.modified, entry.score, passage, inject, why)


def _latest(note: int, snapshot: Snapshot) -> int | None:
    """Follow the chain of successors. Notes that supersede one another in a ring all stand."""
    chain = [note]
    while successors := snapshot.successors(chain[-1]):
        if successors[0] in chain:
            return None if successors[0] == note else successors[0]
        chain.append(successors[0])
    return chain[-1] if len(chain) > 1 else None


def _alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return shared > 0 and shared >= _SAME_NOTE * (len(one) + len(other) - shared)


def _older_says_more(one: Scored, other: Scored) -> bool:
    """Say whether the older note has more on what was asked, so that the newer can't replace it.

    Notes on staging and on production may follow one template.
    """
    older, newer = sorted((one, other), key=lambda entry: (entry.note.modified, entry.score))
    spaced = (f" {term} " for term in older.terms)
    return any(older.note.terms.count(term) > newer.note.terms.count(term) for term in spaced)


def _is_newer(entry: Scored, other: Scored) -> bool:
    return entry.note.modified > other.note.modified and "quiet" not in entry.why
