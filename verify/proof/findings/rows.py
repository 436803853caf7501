"""Find where source maps fixed inputs to a fixed answer: guards, cases of a switch, and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from verify.proof.findings.literals import Atoms, atoms_of, is_constant
from verify.proof.languages.language import field, text_of
from verify.proof.nodes import Node
from verify.proof.syntax import Source

_EQUALS = ("==", "===", "is")
_COMPARING_CALL = r"(?i)equal|isclose|\beq$"
_FAILS = r"\b(?:raise|throw|panic|bail|Err)\b"
_LISTS_OF_CHOICES = (
    "expression_list",
    "match_pattern",
    "or_pattern",
    "case_pattern",
    "union_pattern",
)
_MOST_ROWS = 200


@dataclass(frozen=True, slots=True)
class Row:
    node: Node
    keys: tuple[Atoms, ...]
    """The values with which the input is compared."""
    answer: Atoms
    """It is empty where the answer is worked out."""


def guards_in(function: Node, source: Source) -> list[Row]:
    language, rows = source.language, []
    for node in function.find_all(*language.guard_kinds):
        condition, consequence = _parts_of(node)
        answer = _answer_of(consequence)
        rows += [Row(node, keys, answer) for keys in _alternatives(condition) if keys]
    for node in function.find_all(*language.case_kinds):
        pattern, *body = [part for part in node.named_children() if "comment" not in part.kind()]
        rows += [Row(node, keys, _answer_of(body)) for keys in _choices(pattern) if any(keys)]
    return rows


def tables_in(source: Source, code: str) -> Iterator[list[Row]]:
    """Yield each table that ``code`` looks something up in. Others are just records."""
    for table in source.root.find_all(*source.language.table_kinds):
        pairs = [part for part in table.named_children() if "comment" not in part.kind()]
        if not 0 < len(pairs) <= _MOST_ROWS or not _is_looked_up(table, code):
            continue
        parts = [(pair, pair.named_children()) for pair in pairs]
        yield [
            Row(pair, (atoms_of(two[0]) or (two[0].text(),),), _answer_of(two[1:]))
            for pair, two in parts
            if len(two) == 2 and is_constant(two[0])
        ]


def _parts_of(guard: Node) -> tuple[Node, list[Node]]:
    """Return its condition, and what then happens."""
    if condition := guard.field("condition"):
        return condition, [field(guard, "consequence")]
    # Python's `a if condition else b` has no named parts.
    answer, condition, *_ = guard.named_children()
    return condition, [answer]


def _choices(pattern: Node) -> list[tuple[Atoms, ...]]:
    """Return each value that a case of a switch takes. Go's may be a condition."""
    if not is_constant(pattern):
        return _alternatives(pattern)
    if pattern.kind() in _LISTS_OF_CHOICES:
        return [keys for part in pattern.named_children() for keys in _choices(part)]
    return [(atoms_of(pattern),)]


def _answer_of(body: list[Node]) -> Atoms:
    if not all(map(is_constant, body)) or any(re.search(_FAILS, part.text()) for part in body):
        return ()
    atoms = tuple(atom for part in body for atom in atoms_of(part))
    # Go returns an error beside the answer.
    return atoms[:-1] if len(atoms) > 1 and atoms[-1] == "nil" else atoms


def _alternatives(condition: Node) -> list[tuple[Atoms, ...]]:
    """Return each way in which it can hold, as the values that must then be equal to something."""
    parts = [part for part in condition.named_children() if "comment" not in part.kind()]
    signs = {part.text() for part in condition.children() if not part.is_named()}
    if signs & {"or", "||"}:
        return [keys for part in parts for keys in _alternatives(part)]
    if signs & {"and", "&&"} or len(parts) == 1:
        found = [_alternatives(part) for part in parts]
        if signs & {"not", "!"}:
            return []
        if len(found) == 1:
            return found[0]
        return [tuple(key for choices in found if len(choices) == 1 for key in choices[0])]
    if "in" in signs and is_constant(parts[-1]):
        return [(atoms_of(choice),) for choice in parts[-1].named_children() if atoms_of(choice)]
    if re.search(_COMPARING_CALL, text_of(condition, "function")):
        parts = field(condition, "arguments").named_children()
    elif not signs.intersection(_EQUALS):
        return []
    return [tuple(filter(None, (atoms_of(part) for part in parts if is_constant(part))))]


def _is_looked_up(table: Node, code: str) -> bool:
    """Go by its name, or by what follows it if it has none."""
    lookup = r"""\s*\)?(?:\[|\.(?:get|has)\(&?)\s*(?:[a-zA-Z_(`]\w*+(?!["']))"""
    for outer in table.ancestors()[:5]:
        if name := text_of(outer, "left") or text_of(outer, "name") or text_of(outer, "pattern"):
            word = re.escape(name.rpartition(".")[2])
            return re.search(rf"\b{word}{lookup}|\bin {word}\b", code) is not None
        if re.match(lookup, outer.text().partition(table.text())[2]):
            return True
    return False
