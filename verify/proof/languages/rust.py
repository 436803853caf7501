"""Rust. A disabled body stays where it can't run, so that all it uses is still used."""

import re
from collections.abc import Iterator

import tree_sitter_rust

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

_HAS_A_DEFAULT = (
    r"\(\)|bool|char|[iu](?:\d+|size)|f\d\d|String|&(?:'\w+ )?(?:str|\[.*\])"
    r"|(?:Option|Vec|VecDeque|(?:Hash|BTree)(?:Map|Set))<.*>"
)
_TEST_ATTRIBUTE = r"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:test|rstest|test_case)\b)"


def _name_of(function: Node) -> str:
    return _in_its_module(function, text_of(function, "name"))


def _in_its_module(node: Node, name: str) -> str:
    names = [name]
    for outer in node.ancestors():
        if outer.kind() in ("impl_item", "trait_item", "mod_item"):
            own = text_of(outer, "type").partition("<")[0] or text_of(outer, "name")
            trait = text_of(outer, "trait")
            names.append(f"<{own} as {trait}>" if trait else own)
    return "::".join(reversed(names))


def _values(root: Node) -> Iterator[Value]:
    for node in root.find_all("const_item", "static_item"):
        if all(outer.kind() != "block" for outer in node.ancestors()):
            yield Value(_in_its_module(node, text_of(node, "name")), node, node.field("value"))


def _items(root: Node) -> Iterator[Item]:
    for node in root.children():
        if node.kind() == "use_declaration":
            for path in _paths(field(node, "argument")):
                yield Item(re.split(r"::| ", path)[-1], f"use {path};", is_import=True)
        elif node.kind() in ("function_item", "const_item", "static_item"):
            yield Item(text_of(node, "name"), node.text())


def _paths(node: Node) -> Iterator[str]:
    if node.kind() != "scoped_use_list":
        yield node.text()
        return
    for inner in field(node, "list").named_children():
        for path in _paths(inner):
            yield f"{text_of(node, 'path')}::{path}".removesuffix("::self")


def _emptied(function: Node) -> Edit:
    """Make it return its type's empty value, or panic if we know of none."""
    result = text_of(function, "return_type") or "()"
    value = "panic!()"
    if re.fullmatch(_HAS_A_DEFAULT, result):
        value = "return Default::default()"
    elif re.fullmatch(
        rf"[\w:]*Result(?:<(?:{_HAS_A_DEFAULT})(?:,.*)?>)|(?:std::)?fmt::Result", result
    ):
        value = "return Ok(Default::default())"
    return _starting_with(function, value)


def _with_old_body(function: Node, old: Node) -> Edit:
    return _starting_with(function, f"return {text_of(old, 'body')}")


def _starting_with(function: Node, statement: str) -> Edit:
    body = field(function, "body")
    return replacing(body, f"{{ #![allow(warnings)] if true {{ {statement}; }} {body.text()} }}")


def _finished(text: str, items: list[Item]) -> str:
    return "\n".join([text, *(f"#[allow(warnings)] {item.text}" for item in items), ""])


def items_with_attributes(parent: Node) -> Iterator[tuple[Node, int, bool]]:
    """Yield each item, where its attributes begin, and whether they make it a test."""
    start, is_test = None, False
    for node in parent.named_children():
        if "comment" in node.kind():
            continue
        start = node.start if start is None else start
        if node.kind() == "attribute_item":
            is_test = is_test or re.match(_TEST_ATTRIBUTE, node.text()) is not None
        else:
            yield node, start, is_test
            start, is_test = None, False


LANGUAGE = Language(
    grammars={".rs": tree_sitter_rust.language},
    is_compiled=True,
    function_kinds=("function_item",),
    name_of=_name_of,
    values=_values,
    items=_items,
    emptied=_emptied,
    with_old_body=_with_old_body,
    finished=_finished,
    comment_kinds=("line_comment", "block_comment"),
    guard_kinds=("if_expression",),
    case_kinds=("match_arm",),
    table_kinds=("array_expression",),
    surroundings=r"cfg!\(|#\[cfg\(not\(test|(?:std::)?(?:env::\w+|thread::current)\("
    r"|(?:\w+::)*Backtrace::",
    asking_kinds=("macro_invocation", "attribute_item", "call_expression"),
)
