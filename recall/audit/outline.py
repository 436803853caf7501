"""Markdown as a flat list of headings, list items, table rows and paragraphs."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

_HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+|(?<=##))([^\s#].*)")
_LABEL = re.compile(r"(?:\*\*|__)([^*]{1,80}?):?(?:\*\*|__):?|([^.:|`]{1,40}):")
_ITEM = re.compile(
    r"(\s*)(?:[-*+–—]\s+|[•◦▪・]\s*|\(?\d{1,4}(?:[.)]\s+|、|\.(?=[^\d\s]))|(?=\[.?\] ))"
)
_BOX = re.compile(r"\[([ xX~-]?)\]\s+")
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(?=[\w-]+ *:)(?s:.*?)\n---[ \t]*(?:\n|$)")
_COLOUR = r"\x1b\[[\d;]*m"
_LABEL_LEVEL = 7
_LINE_CHARS = 2000


@dataclass(frozen=True, slots=True)
class Block:
    kind: Literal["heading", "item", "row", "prose"]
    line: int
    text: str
    depth: int = 0
    """A heading's level, an item's indent, or a row's place in its table."""
    under: tuple[str, ...] = ()
    """The headings above it, outermost first."""
    ticked: bool | None = None
    """The state of an item's checkbox, if it has one."""


def blocks_of(text: str) -> list[Block]:
    headings: list[Block] = []
    blocks = []
    for block in _joined(_lines(text)):
        if block.kind == "heading":
            headings = [heading for heading in headings if heading.depth < block.depth]
        under = tuple(heading.text for heading in headings)
        blocks.append(block := replace(block, text=plain(block.text), under=under))
        if block.kind == "heading":
            headings.append(block)
    return [block for block in blocks if any(character.isalnum() for character in block.text)]


def plain(text: str) -> str:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", text).replace("**", "")
    return " ".join(unicodedata.normalize("NFC", text).split())


def sentences_of(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.) (?![a-z])|(?<=[。！？])(?=.)", text)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the numbered lines, with frontmatter, comments and code as blank ones."""
    text = re.sub(_COLOUR, "", text)
    if header := _FRONTMATTER.match(text):
        text = "\n" * header[0].count("\n") + text[header.end() :]
    text = re.sub(r"(?s)<!--(?:(?!<!--).)*?-->", lambda m: "\n" * m[0].count("\n"), text)
    fence = None
    for number, whole in enumerate(text.split("\n"), 1):
        line = re.sub(r"^(?: ?>)+ ?", "", whole[:_LINE_CHARS].expandtabs(4).rstrip())
        mark = re.match(r"\s*(`{3,}(?=[^`]*$)|~{3,})", line)
        if mark and (fence is None or (line.strip().strip(fence[0]) == "" and fence in mark[1])):
            fence = None if fence else mark[1]
        yield number, "" if fence or mark else line


def _joined(lines: Iterator[tuple[int, str]]) -> Iterator[Block]:
    """A wrapped line continues the item or paragraph above it."""
    last: Block | None = None
    for number, line in lines:
        if last and last.kind == "prose" and re.fullmatch(r"={3,}|-{3,}", line):
            last = replace(last, kind="heading", depth=1 if line[0] == "=" else 2)
            continue
        block = _block(number, line, last)
        if last and block and block.kind == "prose" and _continues(last, line):
            last = replace(last, text=f"{last.text} {block.text}")
            continue
        if last:
            yield last
        last = block
    if last:
        yield last


def _continues(last: Block, line: str) -> bool:
    is_wrapped = line[0].isspace() or line[0].islower() or len(last.text) > 60
    return last.kind in ("item", "prose") and is_wrapped and len(last.text) < _LINE_CHARS


def _block(number: int, line: str, last: Block | None) -> Block | None:
    if heading := _HEADING.fullmatch(line):
        return Block("heading", number, heading[2].rstrip("# "), len(heading[1]))
    if item := _ITEM.match(line):
        box = _BOX.match(line, item.end())
        ticked = box[1].lower() == "x" if box else None
        return Block("item", number, line[(box or item).end() :], len(item[1]), ticked=ticked)
    if line.lstrip().startswith("|"):
        place = last.depth + 1 if last and last.kind == "row" else 0
        return Block("row", number, line.strip().strip("|"), place)
    if label := _LABEL.fullmatch(line):
        return Block("heading", number, label[1] or label[2], _LABEL_LEVEL)
    return Block("prose", number, line.strip()) if line.strip() else None
