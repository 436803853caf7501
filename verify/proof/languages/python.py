"""Python."""

from collections.abc import Iterator

import tree_sitter_python

from verify.proof.languages.language import (
    Edit,
    Item,
    Language,
    Value,
    parameter_names,
    replacing,
    text_of,
)
from verify.proof.nodes import Node


def _name_of(function: Node) -> str:
    return _in_its_class(function, text_of(function, "name"))


def _in_its_class(node: Node, name: str) -> str:
    classes = [one for one in reversed(node.ancestors()) if one.kind() == "class_definition"]
    return ".".join([*(text_of(one, "name") for one in classes), name])


def _values(root: Node) -> Iterator[Value]:
    for node in root.find_all("assignment"):
        name = text_of(node, "left")
        is_local = any(outer.kind() == "function_definition" for outer in node.ancestors())
        if name.isidentifier() and name != "__all__" and not is_local:
            yield Value(_in_its_class(node, name), node, node.field("right"))


def _items(root: Node) -> Iterator[Item]:
    for node in root.children():
        kind, inner = node.kind(), node.field("definition") or node
        if kind in ("import_statement", "import_from_statement"):
            source = f"from {text_of(node, 'module_name')} " if "from" in kind else ""
            for one in node.field_children("name"):
                name = text_of(one, "alias") or one.text().partition(".")[0]
                yield Item(name, f"{source}import {one.text()}", is_import=True)
        elif name := text_of(inner, "name") or text_of(next(iter(node.children()), node), "left"):
            yield Item(name, node.text())


def _exports(root: Node) -> set[str]:
    names = {text_of(node, "name") for node in root.find_all("class_definition")}
    for statement in root.children():
        if statement.text().startswith("__all__"):
            names.update(name.text() for name in statement.find_all("string_content"))
    return names


def _emptied(function: Node) -> Edit:
    is_generator = bool(function.find_all("yield"))
    return replacing(function, " return; yield" if is_generator else " pass", _colon(function))


def _with_old_body(function: Node, old: Node) -> Edit:
    """Put the old function back, but keep a wider signature so that new calls still fit."""
    if set(parameter_names(old)) < set(parameter_names(function)):
        body = old.text()[_colon(old) - old.start :]
        return replacing(function, body, _colon(function))
    return replacing(_with_decorators(function), _with_decorators(old).text())


def _colon(function: Node) -> int:
    """Return where the signature ends."""
    return next(part for part in function.children() if part.kind() == ":").end


def _with_decorators(function: Node) -> Node:
    parent = function.parent()
    return parent if parent and parent.kind() == "decorated_definition" else function


def _finished(text: str, items: list[Item]) -> str:
    return "\n".join([text, *(item.text for item in items), ""])


LANGUAGE = Language(
    grammars={".py": tree_sitter_python.language},
    is_compiled=False,
    function_kinds=("function_definition",),
    name_of=_name_of,
    values=_values,
    items=_items,
    emptied=_emptied,
    with_old_body=_with_old_body,
    finished=_finished,
    comment_kinds=("comment",),
    guard_kinds=("if_statement", "elif_clause", "conditional_expression"),
    case_kinds=("case_clause",),
    table_kinds=("dictionary",),
    surroundings=r"(?:os\.)?(?:environ|getenv)\b|sys\.(?:modules|argv|_getframe|_called_from)"
    r"|inspect\.(?:stack|currentframe)|traceback\.\w+_stack|hasattr\(sys",
    asking_kinds=("call", "attribute", "subscript"),
    nothing="None",
    exports=_exports,
)
