"""Markdown as a flat list of headings, list items, table rows and paragraphs."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from scanner.text import frontmatter, markdown
from scanner.text.markdown import Heading

# Agents leave out the space, which Markdown requires.
_TIGHT_HEADING = r"(?m)^(#{2,6})(?=[^\s#])"
_LABEL = re.compile(r"(?:\*\*|__)([^*]{1,80}?):?(?:\*\*|__):?|([^.:|`]{1,40}):")
_ITEM = re.compile(
    r"(\s*)(?:[-*+–—]\s+|[•◦▪・]\s*|\(?\d{1,4}(?:[.)]\s+|、|\.(?=[^\d\s]))|(?=\[.?\] ))"
)
_BOX = re.compile(r"\[([ xX~-]?)\]\s+")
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


def _lines(text: str) -> Iterator[tuple[int, str, Heading | None]]:
    """Yield the numbered lines, with frontmatter, comments and code as blank ones."""
    text = re.sub(_TIGHT_HEADING, r"\1 ", re.sub(_COLOUR, "", text))
    body = frontmatter.lines_before_body(text)
    document = markdown.parse(text, body)
    # Of a paragraph with a rule under it, only the last line may be meant as a heading.
    headings = {max(heading.first, heading.last - 1): heading for heading in document.headings}
    underlines = {heading.last for heading in document.headings} - headings.keys()
    for index, whole in enumerate(document.lines):
        is_blank = index < body or index in document.fences or index in underlines
        line = re.sub(r"^(?: ?>)+ ?", "", whole[:_LINE_CHARS].expandtabs(4).rstrip())
        yield index + 1, "" if is_blank else line, headings.get(index)


def _joined(lines: Iterator[tuple[int, str, Heading | None]]) -> Iterator[Block]:
    """Join lines into blocks. A wrapped line continues the item or paragraph above it."""
    last: Block | None = None
    for number, line, heading in lines:
        block = _block(number, line, last)
        if heading and not (block and block.kind in ("item", "row")):
            block = Block("heading", number, heading.text.rpartition("\n")[2], heading.level)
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
