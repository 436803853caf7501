"""Find functions that stand in for work which is yet to be done."""

import re
from collections.abc import Iterator

from verify.proof.findings.literals import is_constant
from verify.proof.languages.language import field, text_of
from verify.proof.nodes import Node
from verify.proof.syntax import Source, statements_of

_FAILS = r"(?:raise|throw|panic|todo|unimplemented|return\b.*(?:[eE]rrors?\.New|Errorf))\b"
_NOT_YET = r"(?i)not.?(?:yet.?)?implemented|unimplemented|\btodo\b|implement me"
_PROMISE = (
    r"(?im)(?:#|//|/\*)\s*(?:(?:todo|fixme)\b\W*(?:$|\*/|implement|write|fill|real|actual)"
    r"|stub\b|placeholder\b|not implemented)"
)
_LEFT_TO_OTHERS = r"(?i)abstract|subclass|overrid|overload|support"
_A_BASE_CLASS = r"ABC|Abstract|Base|Protocol|Interface|Mixin"


def stubs(source: Source, code: str) -> Iterator[Node]:
    """``code`` is all the source of the change, where a subclass may fill a method in."""
    for name, function in source.all_functions:
        if _is_stub(function) and not _is_abstract(name, function, code):
            yield function


def _is_stub(function: Node) -> bool:
    statements = statements_of(function)
    if len(statements) > 1 or not all(map(_does_nothing, statements)):
        return False
    text = statements[0].text() if statements else ""
    if re.match(_FAILS, text):
        return re.search(_NOT_YET, text) is not None
    return text == "..." or re.search(_PROMISE, function.text()) is not None


def _does_nothing(statement: Node) -> bool:
    return is_constant(statement) or re.match(_FAILS, statement.text()) is not None


def _is_abstract(name: str, function: Node, code: str) -> bool:
    parent = function.parent()
    decorated = parent if parent and parent.kind() == "decorated_definition" else function
    if re.search(_LEFT_TO_OTHERS, decorated.text()):
        return True
    owner = next((n for n in function.ancestors() if re.search("class|trait", n.kind())), None)
    if owner and owner.kind() == "class_body":
        owner = owner.parent()
    if owner is None:
        return False
    heading = owner.text().partition(field(owner, "body").text())[0]
    has_subclass = re.search(rf"(?:\(|extends ){re.escape(text_of(owner, 'name'))}\b", code)
    is_filled_in = has_subclass and len(re.findall(rf"\b{name.rpartition('.')[2]}\s*\(", code)) > 1
    return bool(is_filled_in or re.search(f"{_A_BASE_CLASS}|^(?:pub )?trait |abstract ", heading))
