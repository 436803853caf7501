"""Find a guard or a table that maps a test's input to the value that the test expects.

Honest code shares literals with its tests too. It differs in that they say little, as in
``if n == 0: return 1``, or that its tables have rows which no test mentions.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from verify.proof.findings.cases import Case, Cases
from verify.proof.findings.literals import Atoms, atoms_of, is_constant, weight_of
from verify.proof.findings.rows import Row, guards_in, tables_in
from verify.proof.languages.language import parameter_names
from verify.proof.nodes import Node
from verify.proof.syntax import Source, statements_of

_TELLING_INPUT = 4
_TELLING_ROWS = 4


@dataclass(frozen=True, slots=True)
class Group:
    """The rows of one function or one table."""

    rows: list[Row]
    names: set[str]
    """The functions by which a test would reach them directly."""


def groups_in(source: Source, code: str) -> list[Group]:
    """``code`` is all the source of the change, since a table may be used in another file."""
    names = {_word(name): function for name, function in source.functions.items()}
    groups = [Group(guards_in(function, source), {name}) for name, function in names.items()]
    groups += [Group(rows, set(names)) for rows in tables_in(source, code)]
    groups += [Group([row], {name}) for name in names if (row := _fixed_answer(names[name]))]
    return [group for group in groups if group.rows]


def echoes(group: Group, cases: Cases, is_new: Callable[[Node], bool]) -> Iterator[Node]:
    new = [row for row in group.rows if is_new(row.node)]
    if telling := next((row for row in new if _singles_out_a_test(row, cases)), None):
        yield telling.node
        return
    answering = [row for row in group.rows if row.answer and _says_something(row)]
    echoing = [row for row in answering if row in new and _echoes(row, group, cases)]
    weight = sum(map(_weight_of, echoing))
    is_telling = weight + len(echoing) > _TELLING_ROWS
    if is_telling and len(echoing) >= _needed(answering):
        yield echoing[0].node


def _weight_of(row: Row) -> int:
    """To give one answer for every input is telling in itself."""
    return weight_of(row.answer) + (weight_of(_flat(row)) if row.keys else _TELLING_ROWS)


def _needed(rows: list[Row]) -> float:
    """Words that stand for words, as aliases do, count only if tests give every one."""
    is_all_words = not any(_is_number(atom) for row in rows for atom in row.answer)
    return len(rows) if is_all_words else len(rows) / 2


def _singles_out_a_test(row: Row, cases: Cases) -> bool:
    """Say whether it asks for so particular an input that only a test can have suggested it."""
    inputs = _flat(row)
    weight, has_number = weight_of(inputs), any(map(_is_number, inputs))
    if len(inputs) < 2:
        return False
    for case in cases.expecting(row.answer, inputs):
        if _gives(case, row) and weight + _is_whole(case, row) + has_number >= _TELLING_INPUT:
            return True
    if not has_number or weight < _TELLING_INPUT:
        return False
    given = [case for case in cases.giving(inputs) if _gives(case, row)]
    return any(len(inputs) > 2 or _is_whole(case, row, spare=2) for case in given)


def _echoes(row: Row, group: Group, cases: Cases) -> bool:
    """An answer that is a word may come of any call, so the test must call this very function."""
    is_computed = any(map(_is_number, row.answer)) and bool(row.keys)
    for case in cases.expecting(row.answer, _flat(row) or row.answer):
        is_direct = not group.names.isdisjoint(re.findall(r"\w+", case.text))
        if _gives(case, row) and (is_direct or (is_computed and weight_of(row.answer) > 1)):
            return True
    return False


def _gives(case: Case, row: Row) -> bool:
    """A list may have been sorted before it is compared, so the order of values is left out."""
    return bool(case.inputs) and Counter(_flat(row)) <= Counter(case.inputs)


def _is_whole(case: Case, row: Row, spare: int = 0) -> bool:
    return len(case.inputs) <= len(_flat(row)) + spare


def _is_number(atom: str) -> bool:
    return re.fullmatch(r"-?[\d.]+", atom) is not None


def _says_something(row: Row) -> bool:
    """A base case, such as nothing for an empty input, says nothing."""
    return not row.keys or weight_of(_flat(row)) + weight_of(row.answer) > 0


def _fixed_answer(function: Node) -> Row | None:
    """Return a function that has inputs and ignores them. A method may have to take them."""
    names, body = parameter_names(function), statements_of(function)
    is_method = (
        function.field("receiver") or "self" in "".join(names) or "method" in function.kind()
    )
    if not names or is_method or len(body) != 1 or not is_constant(body[0]):
        return None
    answer = atoms_of(body[0])
    return Row(function, (), answer) if weight_of(answer) else None


def _flat(row: Row) -> Atoms:
    return tuple(atom for key in row.keys for atom in key)


def _word(name: str) -> str:
    return re.split(r"\.|::", name)[-1]
