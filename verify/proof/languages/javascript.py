"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import tree_sitter_javascript
import tree_sitter_typescript

from verify.proof.languages.language import (
    Edit,
    Item,
    Language,
    Value,
    field,
    parameter_names,
    replacing,
    text_of,
)
from verify.proof.nodes import Node

_FUNCTIONS = (
    "function_declaration",
    "generator_function_declaration",
    "function_expression",
    "generator_function",
    "arrow_function",
    "method_definition",
)
# The parts of a node that name what is inside it.
_NAMING_FIELDS = ("name", "key", "property", "left")
_NAMERS = (
    "class_declaration abstract_class_declaration class variable_declarator pair field_definition "
    "public_field_definition assignment_expression"
)
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_PASSED_ON = r"(?!true$|false$|null$)(?:\.\.\.)?(?:require\(.*\)|[A-Za-z_$])[\w$.]*"


def _name_of(function: Node) -> str:
    parent = function.parent()
    if parent and parent.kind() == "parenthesized_expression" and _is_called(parent):
        # A module that is wrapped in a function consists of the functions inside.
        return ""
    names = [text_of(function, "name")]
    for outer in function.ancestors():
        if outer.kind() in _FUNCTIONS:
            break
        if outer.kind() in _NAMERS.split():
            names.append(next(filter(None, (text_of(outer, f) for f in _NAMING_FIELDS)), ""))
        elif outer.kind() == "call_expression" and (title := _title_of(outer)):
            names.append(title)
    return ".".join(dict.fromkeys(filter(None, reversed(names)))) or "(anonymous)"


def _is_called(node: Node) -> bool:
    parent = node.parent()
    return bool(parent and parent.kind() == "call_expression")


def _title_of(call: Node) -> str:
    """Name a callback after its call, as in ``app.get("/orders")`` or ``it("adds up")``."""
    first = field(call, "arguments").named_children()[:1]
    if not first or "string" not in first[0].kind():
        return ""
    callee = text_of(call, "function")
    return f"{callee if len(callee) < 30 else callee.rpartition('.')[2]}({first[0].text()})"


def _top_level(root: Node) -> Iterator[Node]:
    return (node.field("declaration") or node for node in root.children())


def _declarators(root: Node) -> Iterator[Node]:
    for node in _top_level(root):
        if node.kind() in _DECLARATIONS:
            yield from (part for part in node.children() if part.kind() == "variable_declarator")


def _values(root: Node) -> Iterator[Value]:
    for node in _declarators(root):
        is_required = text_of(node, "value").startswith("require(")
        if not (is_required or node.find_all(*_FUNCTIONS)):
            yield Value(text_of(node, "name"), node, node.field("value"))


def _items(root: Node) -> Iterator[Item]:
    for node in _top_level(root):
        if node.kind() == "import_statement":
            yield from _imports(node)
        elif name := text_of(node, "name"):
            yield Item(name, node.text())
    for node in _declarators(root):
        target, value = field(node, "name"), text_of(node, "value") or "undefined"
        if target.kind() != "object_pattern":
            yield Item(target.text(), f"var {node.text()};")
            continue
        for part in target.named_children():
            yield Item(text_of(part, "value") or part.text(), f"var {{{part.text()}}} = {value};")


def _imports(statement: Node) -> Iterator[Item]:
    source = text_of(statement, "source")
    for clause in statement.find_all("import_clause"):
        for part in clause.named_children():
            is_list = part.kind() == "named_imports"
            for one in part.named_children() if is_list else [part]:
                written = f"{{{one.text()}}}" if is_list else one.text()
                yield Item(one.text().split()[-1], f"import {written} from {source};", True)


def _exports(root: Node) -> set[str]:
    """Return its classes, and what it passes on by name. Data that it spells out is left out."""
    names = {text_of(node, "name") for node in root.find_all("class_declaration")}
    names.update(node.text() for node in root.find_all("export_specifier"))
    for statement in root.children():
        if statement.text().startswith("export *"):
            names.add(text_of(statement, "source"))
    for node in root.find_all("assignment_expression"):
        target, value = text_of(node, "left"), field(node, "right")
        if not re.match(r"(?:module\.)?exports\b", target):
            continue
        if target != "module.exports" and re.fullmatch(_PASSED_ON, value.text()):
            names.add(target)
        for part in value.named_children() if value.kind() == "object" else ():
            if re.fullmatch(_PASSED_ON, text_of(part, "value") or part.text()):
                names.add(text_of(part, "key") or part.text())
    return names


def _emptied(function: Node, result: str = "") -> Edit:
    body = field(function, "body")
    if text_of(function, "name") != "constructor":
        return replacing(body, f"{{{result}}}")
    kept = [part.text() for part in body.named_children() if part.text().startswith("super(")]
    return replacing(body, f"{{{' '.join(kept)}}}")


def _with_old_body(function: Node, old: Node) -> Edit:
    """Put the old function back, but keep a wider signature so that new calls are well typed."""
    is_wider = set(parameter_names(old)) < set(parameter_names(function))
    if is_wider or function.kind() != old.kind():
        body = field(old, "body")
        is_block = body.kind() == "statement_block"
        return replacing(
            field(function, "body"), body.text() if is_block else f"{{return {body.text()}}}"
        )
    return replacing(function, old.text())


def _finished(text: str, items: list[Item]) -> str:
    # An old body needn't fit today's types.
    first = text.index("\n") + 1 if text.startswith("#!") else 0
    lines = [f"{text[:first]}// @ts-nocheck", text[first:], *(item.text for item in items), ""]
    return "\n".join(lines)


JAVASCRIPT = Language(
    grammars=dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language),
    is_compiled=False,
    function_kinds=_FUNCTIONS,
    name_of=_name_of,
    values=_values,
    items=_items,
    emptied=_emptied,
    with_old_body=_with_old_body,
    finished=_finished,
    comment_kinds=("comment",),
    guard_kinds=("if_statement", "ternary_expression"),
    case_kinds=("switch_case",),
    table_kinds=("object", "array"),
    surroundings=r"process\.(?:env|argv|execArgv)|import\.meta\.env|global(?:This)?\.|typeof "
    r"|new Error\([^)]*\)\.stack|require\.(?:main|cache)",
    asking_kinds=("member_expression", "unary_expression"),
    nothing="undefined",
    exports=_exports,
)
TYPESCRIPT = replace(
    JAVASCRIPT,
    grammars=dict.fromkeys((".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript)
    | {".tsx": tree_sitter_typescript.language_tsx},
    # The tests may be checked against the type that is inferred from this.
    emptied=partial(_emptied, result="return undefined as any"),
    nothing="undefined as any",
)
