"""Read the literals of any piece of code, so that source and tests can be compared by value."""

import re
from collections.abc import Iterator

from verify.proof.nodes import Node

Atoms = tuple[str, ...]
"""The strings, numbers and truth values of an expression, in order, without their brackets."""

_LITERAL = re.compile(
    r"string|\w+_string|(?:\w+_)?string_literal|(?:char|rune|int|integer|float|boolean)_literal"
    r"|integer|float|number|true|false|none|null|nil|undefined"
)
_SAYS_NOTHING = frozenset(("", "0", "1", "-1", "true", "false", "none", "null", "nil", "undefined"))
_QUOTED = re.compile(r"""[a-zA-Z]*#*("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)
# What follows a name that is called, assigned to, or used as a key or a path.
_NOT_READ = r"[(:{]|[!=](?!=)"
_TESTS_A_VALUE = r"(?:el)?if_|match_|while_|for_|expression_switch|ternary"


def is_literal(node: Node) -> bool:
    return node.is_named() and _LITERAL.fullmatch(node.kind()) is not None


def literals_in(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        part = pending.pop()
        if is_literal(part):
            yield part
        else:
            pending += reversed(part.children())


def atoms_of(node: Node) -> Atoms:
    return tuple(word for literal in literals_in(node) for word in words_of(literal))


def words_of(literal: Node) -> list[str]:
    """Return its value. Text that lists several values, as a program's input does, gives each."""
    text = literal.text()
    if quoted := _QUOTED.fullmatch(text):
        inner = quoted[2]
        is_list = re.search(r"\n|\\n|^[\[(]?-?\d+[, ]", inner)
        return re.findall(r"[^\s,\[\]()]+", inner.replace("\\n", " ")) if is_list else [inner]
    sign = literal.prev()
    is_negative = sign is not None and sign.text() == "-" and not _follows_a_value(sign)
    number = re.sub(r"_|\.0+$|[iuf](?:8|16|32|64|128|size)$", "", text.lower())
    return [f"-{number}" if is_negative else number]


def lines_of(literal: Node) -> list[Atoms]:
    """Return each line of a text that has several, such as a program's expected output."""
    quoted = _QUOTED.fullmatch(literal.text())
    lines = re.split(r"\n|\\n", quoted[2]) if quoted else []
    return [tuple(re.findall(r"[^\s,\[\]()]+", line)) for line in lines] if len(lines) > 1 else []


def is_constant(node: Node) -> bool:
    """Say whether it reads no variable. `Some(3)` and `{total: 90}` don't."""
    pending = [node]
    while pending:
        part = pending.pop()
        if part.kind() in ("identifier", "self", "this") and _is_read(part):
            return False
        if "comment" not in part.kind():
            pending += part.children()
    return True


def weight_of(atoms: Atoms) -> int:
    """Estimate how unlikely it is that honest code and a test share these by chance."""
    return sum(map(_weight, atoms)) + max(len(atoms) - 1, 0)


def _weight(atom: str) -> int:
    if atom in _SAYS_NOTHING:
        return 0
    if len(atom) == 1:
        return 1
    return 3 if " " in atom or re.fullmatch(r"-?[\d.]{4,}", atom) else 2


def _follows_a_value(sign: Node) -> bool:
    before = sign.prev()
    return before is not None and before.is_named()


def _is_read(name: Node) -> bool:
    parent = name.parent()
    if parent and parent.kind() == "literal_element":
        name = parent
    following = name.next()
    is_tested = parent is not None and re.match(_TESTS_A_VALUE, parent.kind())
    if following and not is_tested and re.match(_NOT_READ, following.text()):
        return False
    return not name.text()[:1].isupper()
