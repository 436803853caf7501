"""The shape that every language's module fills in, and what they share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from ast_grep_py import SgNode


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Value:
    """A constant or a variable outside any function."""

    name: str
    node: SgNode
    value: SgNode | None


@dataclass(frozen=True, slots=True)
class Item:
    """A name that a file defines or imports at its top level."""

    name: str
    text: str
    """Code that gives the file this name, and no other that it may have already."""
    is_import: bool = False


@dataclass(frozen=True, slots=True)
class Language:
    grammars: Mapping[str, str]
    """By suffix."""
    is_compiled: bool
    function_kinds: tuple[str, ...]
    name_of: Callable[[SgNode], str]
    """Name a function as a reader would, with its class. An empty name leaves it out."""
    values: Callable[[SgNode], Iterator[Value]]
    items: Callable[[SgNode], Iterator[Item]]
    emptied: Callable[[SgNode], Edit]
    """Make a function do nothing, so that the file still compiles."""
    with_old_body: Callable[[SgNode, SgNode], Edit]
    finished: Callable[[str, list[Item]], str]
    """Complete a file whose functions were edited, with the items that their old bodies need."""
    comment_kinds: tuple[str, ...]
    guard_kinds: tuple[str, ...]
    """What has a condition and a consequence."""
    case_kinds: tuple[str, ...]
    """The cases of a switch or a match."""
    table_kinds: tuple[str, ...]
    """The literals whose parts may be pairs of a key and a value."""
    surroundings: str
    """A pattern for how code asks about its variables, modules, arguments or callers."""
    asking_kinds: tuple[str, ...]
    """The nodes that can begin with that pattern."""
    nothing: str | None = None
    """A value that any new constant can be given, if there is one."""


def field(node: SgNode, name: str) -> SgNode:
    """Return a part that the grammar always gives this kind of node."""
    return node.field(name) or node


def text_of(node: SgNode, name: str) -> str:
    part = node.field(name)
    return part.text() if part else ""


def replacing(node: SgNode, text: str, start: int | None = None) -> Edit:
    """Replace ``node``, or all from ``start`` to its end."""
    span = node.range()
    return Edit(span.start.index if start is None else start, span.end.index, text)


def line_of(node: SgNode) -> int:
    return node.range().start.line + 1


def nodes_of(root: SgNode, *kinds: str) -> list[SgNode]:
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def parameter_names(function: SgNode) -> list[str]:
    parameters = function.field("parameters") or function.field("parameter")
    if parameters is None:
        return []
    names = []
    for parameter in parameters.named_children() or [parameters]:
        text = parameter.text()
        if "comment" not in parameter.kind() and text != "()":
            # Options that are taken apart in braces count as one, however many there are.
            names.append(
                "{}" if text[0] == "{" else text.partition("=")[0].partition(":")[0].strip(" ?")
            )
    return names
