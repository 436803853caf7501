"""Say of each task whether it is new, exists, is in progress or conflicts, and on what evidence."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from mesh.extensions.audit.decisions import contradicts
from mesh.extensions.audit.index import StatementIndex
from mesh.extensions.audit.locks import LockedFile
from mesh.extensions.audit.plans import Task
from mesh.extensions.audit.repeats import Match, Wish
from mesh.extensions.audit.statements import Statement
from mesh.extensions.audit.wording import subject_of

if TYPE_CHECKING:
    from mesh.extensions.audit.meaning import Meaning
from recall.terms import terms_of

Finding = Literal["new", "exists", "in_progress", "conflicts"]

# These are compared by meaning whatever their words, at the price of encoding them once.
_FOREMOST = 400
_BY_WORDS, _LEAST_COVER = 5, 0.35
_FINALISTS = 3
# Further from the bar than this, looking up the words would change nothing.
_IN_DOUBT = 0.6
_TASK_CHARS = 300


@dataclass(frozen=True, slots=True)
class Audited:
    task: Task
    finding: Finding
    evidence: tuple[Statement, ...] = ()


def audit_tasks(
    tasks: Sequence[Task],
    index: StatementIndex,
    contracts: Sequence[Statement],
    locked: Sequence[LockedFile],
    load_meaning: "Callable[[], Meaning] | None",
) -> list[Audited]:
    """Find the evidence on each task. Without ``load_meaning``, only words are compared."""
    texts = [task.text[:_TASK_CHARS] for task in tasks]
    rarities = index.rarities(term for text in texts for term in subject_of(text))
    wishes = [Wish.of(text, rarities) for text in texts]
    statements = _candidates(wishes, index, contracts)
    meaning = load_meaning() if load_meaning and statements else None
    rows = _matches(wishes, statements, meaning)
    finalists = [_finalists(row) for row in rows]
    if meaning:
        finalists = _word_by_word(finalists, meaning)
    return [
        _judged(task, tuple(_objections(task, row, locked)), best)
        for task, row, best in zip(tasks, rows, finalists, strict=True)
    ]


def _candidates(
    wishes: Sequence[Wish], index: StatementIndex, contracts: Sequence[Statement]
) -> dict[Statement, frozenset[str]]:
    """Return the statements worth comparing, each with its terms."""
    found = {statement: _terms(statement) for statement in index.foremost(_FOREMOST)}
    offered = {statement: _terms(statement) for statement in contracts}
    found |= dict(list(offered.items())[:_FOREMOST])
    for wish in wishes:
        offered |= {s: _terms(s) for s in index.matching(list(wish.shares), _BY_WORDS)}
        found |= {
            s: terms for s, terms in offered.items() if wish.covered_by(terms) >= _LEAST_COVER
        }
    return found


def _terms(statement: Statement) -> frozenset[str]:
    return frozenset(terms_of(f"{statement.text} {statement.context}"))


def _matches(
    wishes: Sequence[Wish], statements: dict[Statement, frozenset[str]], meaning: "Meaning | None"
) -> list[list[Match]]:
    rows: Sequence[Sequence[float | None]] = [[None] * len(statements)] * len(wishes)
    if meaning:
        rows = meaning.closeness([wish.text for wish in wishes], [s.text for s in statements])
    return [
        [Match(wish, *pair, near) for pair, near in zip(statements.items(), row, strict=True)]
        for wish, row in zip(wishes, rows, strict=True)
    ]


def _finalists(row: list[Match]) -> list[Match]:
    near = sorted(row, key=lambda m: -(m.closeness or 0) - m.wish.covered_by(m.terms))
    others = (match for match in near if match.statement.source != "decision")
    fitting = [match for match in list(others)[:20] if match.wish.could_be(match.statement)]
    return sorted(fitting, key=lambda match: -match.margin)[:_FINALISTS]


def _word_by_word(finalists: list[list[Match]], meaning: "Meaning") -> list[list[Match]]:
    def is_in_doubt(match: Match) -> bool:
        return abs(match.margin) < _IN_DOUBT

    doubtful = (match.words() for row in finalists for match in row if is_in_doubt(match))
    directions = meaning.directions(w for own, other in doubtful for w in (*own.values(), *other))
    return [[m.word_by_word(directions) if is_in_doubt(m) else m for m in row] for row in finalists]


def _objections(task: Task, row: list[Match], locked: Sequence[LockedFile]) -> Iterator[Statement]:
    decisions = [match for match in row if match.statement.source == "decision"]
    for match in sorted(decisions, key=lambda match: -_closeness(match))[:_FINALISTS]:
        if contradicts(match.wish.task, match.statement.text, _closeness(match)):
            yield match.statement
    for file in locked:
        if file.is_changed_by(task.text[:_TASK_CHARS]):
            yield Statement("lock", file.lock, None, f"{file.file} is locked")


def _closeness(match: Match) -> float:
    """Return how close in meaning a statement is to its task.

    Without a model, half of a task's words stand for the same thing in other words.
    """
    return 2 * match.wish.covered_by(match.terms) if match.closeness is None else match.closeness


def _judged(task: Task, objections: tuple[Statement, ...], finalists: list[Match]) -> Audited:
    if objections:
        return Audited(task, "conflicts", objections)
    repeats = sorted((match for match in finalists if match.margin > 0), key=lambda m: -m.margin)
    evidence = sorted((match.statement for match in repeats), key=lambda s: not s.is_owed)
    if not evidence:
        return Audited(task, "new")
    places = {(statement.file, statement.line): statement for statement in reversed(evidence)}
    distinct = tuple(statement for statement in evidence if statement in places.values())
    return Audited(task, "in_progress" if evidence[0].is_owed else "exists", distinct)
