"""Find the tests that expect a given answer, and the inputs that they give to get it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from verify.proof.findings.literals import (
    Atoms,
    atoms_of,
    is_constant,
    lines_of,
    literals_in,
    words_of,
)
from verify.proof.nodes import Node
from verify.proof.syntax import Source

_ASSERTS = re.compile(r"(?i)\b(?:assert|expect\(|should|require\.|t\.\w+\()")
_BLOCKS = ("block", "statement_block", "statement_list", "module", "program", "source_file")
_ARGUMENTS = ("argument_list", "arguments", "token_tree")
_MOST_PLACES = 40
_MOST_CHARACTERS = 20_000


@dataclass(frozen=True, slots=True)
class Case:
    inputs: Atoms
    """Every other literal of the assertion and of its set-up, or of the table's row."""
    text: str
    """The whole test, or the whole file if the case stands outside any function."""


class Cases:
    def __init__(self, tests: Iterable[tuple[Source, Node]]) -> None:
        """Take each file with the part of it that holds tests."""
        self._places: dict[str, list[tuple[Source, Node]]] = defaultdict(list)
        for source, part in tests:
            for literal in literals_in(part):
                for word in set(words_of(literal)):
                    self._places[word].append((source, literal))

    def expecting(self, answer: Atoms, near: Atoms) -> Iterator[Case]:
        """Yield the cases in which ``answer`` stands whole, in the files that hold ``near``."""
        files = {id(source) for source, _ in self._rarest(near)}
        places = [place for place in self._rarest(answer) if id(place[0]) in files]
        for source, literal in places[:_MOST_PLACES]:
            if answer in lines_of(literal):
                yield _case(source, literal, None)
            elif operand := _operand(literal, answer):
                yield _case(source, literal, operand)

    def giving(self, inputs: Atoms) -> Iterator[Case]:
        """Yield the cases that may hold ``inputs``, whatever they expect."""
        for source, literal in self._rarest(inputs)[:_MOST_PLACES]:
            yield _case(source, literal, None)

    def _rarest(self, atoms: Atoms) -> list[tuple[Source, Node]]:
        return min((self._places.get(atom, []) for atom in atoms), key=len, default=[])


def _operand(literal: Node, answer: Atoms) -> Node | None:
    """Return the largest expression round ``literal`` that holds ``answer`` and no more."""
    found = None
    for node in (literal, *literal.ancestors()):
        atoms = atoms_of(node) if len(node.text()) < _MOST_CHARACTERS else ()
        if not atoms or len(atoms) > len(answer) or not is_constant(node):
            break
        found = node if atoms == answer else None
    return found


def _case(source: Source, literal: Node, expected: Node | None) -> Case:
    around = [literal, *literal.ancestors()]
    statement = next((n for n in around if (up := n.parent()) and up.kind() in _BLOCKS), literal)
    test = next((n for n in around if n.kind() in source.language.function_kinds), None)
    row = _row_of(expected or literal, statement)
    parts = [row] if row else [statement, *_set_up_of(statement, test)]
    if expected and not row and _is_part_of_a_value(expected):
        parts = []
    inputs = [
        word
        for part in parts
        for one in literals_in(part)
        if not (expected and expected.start <= one.start < expected.end)
        for word in words_of(one)
    ]
    return Case(tuple(inputs), test.text() if test and not row else source.text)


def _row_of(value: Node, statement: Node) -> Node | None:
    """Return the row of a table of cases in which ``value`` stands, if it does."""
    for node in value.ancestors():
        before = statement.text()[: node.start - statement.start]
        if node.start <= statement.start or _ASSERTS.search(before):
            return None
        is_bracketed = node.text()[0] in "([{" and node.kind() not in _BLOCKS
        if is_bracketed and len(atoms_of(node)) > len(atoms_of(value)):
            return node if is_constant(node) else None
    return None


def _is_part_of_a_value(operand: Node) -> bool:
    parent = operand.parent()
    return bool(parent and parent.kind() not in _ARGUMENTS and parent.text()[0] in "[{")


def _set_up_of(statement: Node, test: Node | None) -> list[Node]:
    """Return the other statements of its test that assert nothing, or that use what it sets."""
    block = statement.parent()
    if test is None or block is None or len(block.text()) > _MOST_CHARACTERS:
        return []
    start, is_assertion = statement.start, _ASSERTS.search(statement.text())
    others = [one for one in block.named_children() if one.start != start]
    if not is_assertion:
        return others
    return [one for one in others if one.start < start and not _ASSERTS.search(one.text())]
