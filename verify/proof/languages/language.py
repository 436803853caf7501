"""The shape that every language's module fills in, and what they share."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from verify.proof.nodes import Grammar, Node


@dataclass(frozen=True, slots=True)
class Edit:
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Value:
    """A constant or a variable outside any function."""

    name: str
    node: Node
    value: Node | None


@dataclass(frozen=True, slots=True)
class Item:
    """A name that a file defines or imports at its top level."""

    name: str
    text: str
    """Code that gives the file this name, and no other that it may have already."""
    is_import: bool = False


@dataclass(frozen=True, slots=True)
class Language:
    grammars: Mapping[str, Grammar]
    """By suffix."""
    is_compiled: bool
    function_kinds: tuple[str, ...]
    name_of: Callable[[Node], str]
    """Name a function as a reader would, with its class. An empty name leaves it out."""
    values: Callable[[Node], Iterator[Value]]
    items: Callable[[Node], Iterator[Item]]
    emptied: Callable[[Node], Edit]
    """Make a function do nothing, so that the file still compiles."""
    with_old_body: Callable[[Node, Node], Edit]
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
    exports: Callable[[Node], set[str]] = lambda _: set()
    """The names besides its functions and values that a test can miss while it still loads."""


def field(node: Node, name: str) -> Node:
    """Return a part that the grammar always gives this kind of node."""
    return node.field(name) or node


def text_of(node: Node, name: str) -> str:
    part = node.field(name)
    return part.text() if part else ""


def replacing(node: Node, text: str, start: int | None = None) -> Edit:
    """Replace ``node``, or all from ``start`` to its end."""
    return Edit(node.start if start is None else start, node.end, text)


def parameter_names(function: Node) -> list[str]:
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
