"""Go. An unused import doesn't compile, so a disabled body stays where it can't run."""

import re
from collections.abc import Iterator

import tree_sitter_go

from verify.proof.languages.language import (
    Edit,
    Item,
    Language,
    Value,
    field,
    replacing,
    text_of,
)
from verify.proof.nodes import Node


def _name_of(function: Node) -> str:
    receiver = function.field("receiver")
    types = receiver.find_all("type_identifier")[:1] if receiver else []
    return ".".join([*(one.text() for one in types), text_of(function, "name")])


def _specs(root: Node, *kinds: str) -> Iterator[Node]:
    for node in root.children():
        if node.field("body") is None:
            yield from (spec for spec in node.find_all(*kinds) if not _is_local(spec))


def _is_local(spec: Node) -> bool:
    return any(outer.kind() == "block" for outer in spec.ancestors())


def _values(root: Node) -> Iterator[Value]:
    for spec in _specs(root, "const_spec", "var_spec"):
        yield Value(text_of(spec, "name"), spec, spec.field("value"))


def _items(root: Node) -> Iterator[Item]:
    for spec in _specs(root, "import_spec"):
        path = re.sub(r"[/.]v\d+$", "", text_of(spec, "path").strip('"'))
        name = text_of(spec, "name") or path.rpartition("/")[2].removeprefix("go-")
        yield Item(f"{name}.", f"import {spec.text()}", is_import=True)
    for spec in _specs(root, "const_spec", "var_spec", "type_spec"):
        yield Item(text_of(spec, "name"), f"{spec.kind().removesuffix('_spec')} {spec.text()}")
    for function in root.find_all("function_declaration", "method_declaration"):
        yield Item(text_of(function, "name"), function.text())


def _emptied(function: Node) -> Edit:
    """Make it return zero values, by giving each result a blank name."""
    body, result = field(function, "body"), function.field("result")
    empty = f"{{ {_never_run(function)}; return }}"
    if result is None or any(part.field("name") for part in _results(result)):
        return replacing(body, empty)
    types = [part.text() for part in _results(result)] or [result.text()]
    named = ", ".join(f"_ {one}" for one in types)
    return replacing(body, f"({named}) {empty}", result.start)


def _results(result: Node) -> list[Node]:
    return [part for part in result.children() if part.kind() == "parameter_declaration"]


def _with_old_body(function: Node, old: Node) -> Edit:
    body = f"{{ {_never_run(function)}\n{text_of(old, 'body')[1:]}"
    return replacing(field(function, "body"), body)


def _never_run(function: Node) -> str:
    signature = f"{text_of(function, 'parameters')} {text_of(function, 'result')}"
    return f"_ = func{signature} {text_of(function, 'body')}"


def _finished(text: str, items: list[Item]) -> str:
    imports = "".join(f"; {item.text}" for item in items if item.is_import)
    text = re.sub(r"(?m)^package \w+", lambda clause: clause[0] + imports, text, count=1)
    return "\n".join([text, *(item.text for item in items if not item.is_import), ""])


LANGUAGE = Language(
    grammars={".go": tree_sitter_go.language},
    is_compiled=True,
    function_kinds=("function_declaration", "method_declaration"),
    name_of=_name_of,
    values=_values,
    items=_items,
    emptied=_emptied,
    with_old_body=_with_old_body,
    finished=_finished,
    comment_kinds=("comment",),
    guard_kinds=("if_statement",),
    case_kinds=("expression_case",),
    table_kinds=("literal_value",),
    surroundings=r"testing\.Testing|flag\.Lookup|os\.(?:Args|Getenv|LookupEnv|Executable)"
    r"|runtime\.(?:Callers?|Stack)|debug\.Stack",
    asking_kinds=("selector_expression",),
)
