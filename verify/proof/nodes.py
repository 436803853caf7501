"""Wrap tree-sitter's nodes, so that they give text and count in characters rather than bytes."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache

import tree_sitter

Grammar = Callable[[], object]
"""The function by which a grammar's package gives its language."""


class Tree:
    def __init__(self, text: str, grammar: Grammar) -> None:
        self.content = text.encode()
        self.grammar = grammar
        self._tree = tree_sitter.Parser(_language(grammar)).parse(self.content)
        self._continuations = [byte.start() for byte in re.finditer(rb"[\x80-\xbf]", self.content)]

    @property
    def root(self) -> "Node":
        return Node(self._tree.root_node, self)

    def position_of(self, byte: int) -> int:
        return byte - bisect_left(self._continuations, byte)


class Node:
    __slots__ = ("_node", "_tree")

    def __init__(self, node: tree_sitter.Node, tree: Tree) -> None:
        self._node = node
        self._tree = tree

    @property
    def start(self) -> int:
        return self._tree.position_of(self._node.start_byte)

    @property
    def end(self) -> int:
        return self._tree.position_of(self._node.end_byte)

    @property
    def line(self) -> int:
        return self._node.start_point[0] + 1

    def kind(self) -> str:
        return self._node.type

    def text(self) -> str:
        return self._tree.content[self._node.start_byte : self._node.end_byte].decode()

    def is_named(self) -> bool:
        return self._node.is_named

    def is_leaf(self) -> bool:
        return self._node.child_count == 0

    def has_errors(self) -> bool:
        return self._node.has_error

    def field(self, name: str) -> "Node | None":
        return self._one(self._node.child_by_field_name(name))

    def field_children(self, name: str) -> list["Node"]:
        return self._all(self._node.children_by_field_name(name))

    def children(self) -> list["Node"]:
        return self._all(self._node.children)

    def named_children(self) -> list["Node"]:
        return self._all(self._node.named_children)

    def parent(self) -> "Node | None":
        return self._one(self._node.parent)

    def ancestors(self) -> list["Node"]:
        """Return them from the nearest to the root."""
        found, node = [], self._node
        while parent := node.parent:
            found.append(node := parent)
        return self._all(found)

    def next(self) -> "Node | None":
        return self._one(self._node.next_sibling)

    def prev(self) -> "Node | None":
        return self._one(self._node.prev_sibling)

    def find_all(self, *kinds: str) -> list["Node"]:
        """Return the nodes of these kinds in it, itself included, in the order of the text."""
        cursor = tree_sitter.QueryCursor(_query(self._tree.grammar, kinds))
        found = cursor.captures(self._node).get("found", [])
        return self._all(sorted(found, key=lambda node: (node.start_byte, -node.end_byte)))

    def _one(self, node: tree_sitter.Node | None) -> "Node | None":
        return None if node is None else Node(node, self._tree)

    def _all(self, nodes: Iterable[tree_sitter.Node]) -> list["Node"]:
        return [Node(node, self._tree) for node in nodes]


@cache
def _language(grammar: Grammar) -> tree_sitter.Language:
    return tree_sitter.Language(grammar())


@cache
def _query(grammar: Grammar, kinds: tuple[str, ...]) -> tree_sitter.Query:
    choices = " ".join(f"({kind})" for kind in kinds)
    return tree_sitter.Query(_language(grammar), f"[{choices}] @found")
