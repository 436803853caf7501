"""Read a source file as a syntax tree, and compare code without its comments and layout."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypeVar

from verify.files.file_types import COMPILED_SOURCE, WEB_SOURCE
from verify.proof.languages import LANGUAGES
from verify.proof.languages.language import Edit, Language, Value, field
from verify.proof.nodes import Node, Tree

_LARGEST = 1024**2
_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_SLASH_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"
_HASH_COMMENT = r"#[^\n]*+"

T = TypeVar("T")


@dataclass(frozen=True)
class Source:
    text: str
    language: Language
    root: Node

    @cached_property
    def all_functions(self) -> list[tuple[str, Node]]:
        """Those that have a body and a name, inner ones included."""
        nodes = self.root.find_all(*self.language.function_kinds)
        named = [(self.language.name_of(node), node) for node in nodes if node.field("body")]
        return [(name, node) for name, node in named if name]

    @cached_property
    def functions(self) -> dict[str, Node]:
        """The outermost ones, by name."""
        outermost, end = [], 0
        for name, node in self.all_functions:
            if node.start >= end:
                outermost.append((name, node))
                end = node.end
        return _numbered(outermost)

    @cached_property
    def values(self) -> dict[str, Value]:
        return _numbered((value.name, value) for value in self.language.values(self.root))


def language_of(name: str) -> Language | None:
    suffix = posixpath.splitext(name)[1]
    return next((language for language in LANGUAGES if suffix in language.grammars), None)


@lru_cache(maxsize=256)
def parse(name: str, text: str) -> Source | None:
    """Parse a file, unless it is in another language, is over 1 MB or isn't UTF-8."""
    language = language_of(name)
    if language is None or len(text) > _LARGEST or re.search("[\ud800-\udfff]", text):
        return None
    grammar = language.grammars[posixpath.splitext(name)[1]]
    return Source(text, language, Tree(text, grammar).root)


def edited(text: str, edits: Iterable[Edit]) -> str:
    for edit in sorted(edits, key=lambda edit: edit.start, reverse=True):
        text = text[: edit.start] + edit.text + text[edit.end :]
    return text


def is_same_code(one: Node | None, other: Node | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.text() == other.text() or list(shape_of(one)) == list(shape_of(other))


def means_the_same(name: str, old: str, new: str) -> bool:
    """Whether only comments and layout differ."""
    before, after = parse(name, old), parse(name, new)
    if before and after:
        return is_same_code(before.root, after.root)
    if name.endswith((*COMPILED_SOURCE, *WEB_SOURCE, ".php")):
        return _words(old, _SLASH_COMMENT) == _words(new, _SLASH_COMMENT)
    if name.endswith((".sh", ".rb", ".pl", ".toml", ".ini", ".cfg")):
        return _words(old, _HASH_COMMENT) == _words(new, _HASH_COMMENT)
    return old == new


def shape_of(node: Node) -> Iterator[str]:
    """Yield its tokens, with a mark where each part ends."""
    pending: list[Node | None] = [node]
    while pending:
        part = pending.pop()
        if part is None:
            yield ""
        elif "comment" in part.kind() or is_docstring(part):
            continue
        elif "string" in part.kind() or (part.is_leaf() and part.parent()):
            yield part.text()
        else:
            pending += [None, *reversed(part.children())]


def statements_of(function: Node) -> list[Node]:
    """Return the statements of its body, without comments and docstrings."""
    body = field(function, "body")
    parts = body.named_children() if "block" in body.kind() else [body]
    # Go's grammar puts them in a list of their own.
    inner = [p.named_children() if p.kind() == "statement_list" else [p] for p in parts]
    flat = (part for group in inner for part in group)
    return [part for part in flat if "comment" not in part.kind() and not is_docstring(part)]


def is_docstring(node: Node) -> bool:
    return node.kind() == "expression_statement" and node.text().lstrip("r").startswith(
        ('"""', "'''")
    )


def _words(text: str, comment: str) -> list[str]:
    return re.sub(f"({_STRING})|{comment}", lambda found: found[1] or " ", text).split()


def _numbered(pairs: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Tell apart those of one name, such as a property and its setter."""
    seen: Counter[str] = Counter()
    found = {}
    for name, thing in pairs:
        seen[name] += 1
        found[name if seen[name] == 1 else f"{name} #{seen[name]}"] = thing
    return found
