"""The blocks of a note, as the Markdown parser sees them. Lines are numbered from 0."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from scanner.text import markdown
from verify.claims.languages import phrases_for

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_DECLARATION = (
    r"""(?im)^( *+)(?:- )?["']?(?:contracts?|claims|deliverable|check|name)["']? *+:.*"""
    r"(?:\n(?:\1[ -].*|\s*$))*"
)
_BEGINS_A_LINE = r"\s*+(?:[-*+•] |\d++[.)] |[|✅❌✔✓]|\*\*|[\w -]{1,24}[:：])"
_DONE = r"(?<![\d:`)] )✅"  # In a heading, it ticks off a chore.
_LONGEST_WRAP = 8
_MOST_LINES_AT_ONCE = 2000
_NOT_NOW = r"(?i)was|before|old|previous|baseline|expected|target|goal|.*condition|期待|预期|기대"
# These words also turn up in the titles of finished work: "Rules dashboard", "Plan 2 completed".
_ALSO_A_TOPIC = r"plan|to|goal|obj|next|rem|work|rule|temp|exam|req|con|proc|inst|acc|[^ -~]"
_REPORTS = (
    r"\b(?:results?|completed?|shipped|implemented|verifi\w+|passed|evidence|notes?|state|met"
    r"|status|summary|hand-?off)\b|^\W*+(?:re-?)?ran\b|已完成|[结結]果"
)


@dataclass(slots=True, eq=False)
class Block:
    """A heading, a row, a code block, or the lines of a paragraph that were wrapped together."""

    first: int
    lines: list[str]
    """Those of a code block begin with its language."""
    is_code: bool = False
    is_item: bool = False
    is_heading: bool = False
    cells: dict[str, str] = field(default_factory=dict)
    """A row's, by the titles of their columns."""
    heading: str = ""
    parent: "Block | None" = None
    """The block before it, or before its list."""
    previous: "Block | None" = None
    next: "Block | None" = None

    @property
    def text(self) -> str:
        return " ".join(line.strip() for line in self.lines)

    @property
    def is_label(self) -> bool:
        """Whether it is written as a heading or a lead-in."""
        is_bold = re.fullmatch(r"(?:- )?\*\*[^*]+\*\*", self.text)
        return self.is_heading or self.text.rstrip("*").endswith((":", "：")) or bool(is_bold)

    @property
    def lead_in(self) -> str:
        if self.parent and self.parent.is_label and not self.parent.is_heading:
            return self.parent.text[-120:].rpartition(". ")[2]
        return ""

    @property
    def is_planned(self) -> bool:
        """Whether a box, a heading or a lead-in says that it is no report."""
        if box := re.match(r"[\s>]*+(?:[-*+]|\d++\.) \[([ xX])\]", self.lines[0]):
            return box[1] == " "
        # Notes keep the last run's figures under "Current objective", beside the aim itself.
        is_progress = re.match(r"(?i)current.*\d passed", f"{self.heading} {self.text}")
        return (_is_a_plan(self.heading) and not is_progress) or _is_a_plan(self.lead_in)

    def children(self) -> Iterator["Block"]:
        """Yield the items of the list, or the code block, that it introduces."""
        block = self.next
        while block and (block.is_item or block is self.next):
            if block.parent is self and (block.is_item or block.is_code):
                yield block
            elif block.parent is self.parent:
                return
            block = block.next


def blocks_around(text: str, wanted: set[int]) -> Iterator[Block]:
    """Yield the blocks that hold one of the lines ``wanted``. Only their sections are parsed."""
    lines = _prose_lines(text)
    starts, is_fenced = [0], False
    for index, line in enumerate(lines):
        is_fenced ^= line.count("```") == 1 or line.startswith("~~~")
        is_too_long = index - starts[-1] > _MOST_LINES_AT_ONCE
        if not is_fenced and (is_too_long or line.startswith(("# ", "## ", "### "))):
            starts.append(index)
    for start, end in pairwise([*starts, len(lines)]):
        for block in () if wanted.isdisjoint(range(start, end)) else _parse(lines, start, end):
            if not wanted.isdisjoint(range(block.first, block.first + len(block.lines))):
                yield block


def _parse(lines: list[str], start: int, stop: int) -> list[Block]:
    if not "".join(lines[start + 1 : stop]).strip() and "#" not in lines[start][:1]:
        # One line needs no parser, which is slow to import.
        return [Block(start, [lines[start]])]
    tokens = _parser().parse("\n".join(lines[start:stop]))
    blocks: list[Block] = []
    over_lists: list[list[Block]] = []
    titles: list[str] = []
    for index, token in enumerate(tokens):
        first, end = (start + line for line in token.map or (0, 0))
        if token.type.endswith("list_open"):
            over_lists.append(blocks[-1:])
        elif token.type.endswith("list_close"):
            over_lists.pop()
        elif token.type == "heading_open":
            _append(Block(first, [re.sub(_DONE, "", lines[first])], is_heading=True), blocks)
        elif token.type == "fence":
            code = token.content.removesuffix("\n").split("\n")
            _append(Block(first, [token.info.strip(), *code], is_code=True), blocks)
        elif token.type == "thead_open":
            titles = [title.strip(" *") for title in lines[first].strip(" |").split("|")]
        elif token.type == "tr_open" and tokens[index - 1].type != "thead_open":
            _append(_row(first, lines[first], titles), blocks)
        elif token.type == "paragraph_open":
            for block in _passages(lines, first, end):
                block.is_item = block.first == first and tokens[index - 1].type == "list_item_open"
                _append(block, blocks)
                block.parent = next(iter(over_lists[-1]), None) if block.is_item else block.parent
    return blocks


def _append(block: Block, blocks: list[Block]) -> None:
    for last in blocks[-1:]:
        block.previous, block.parent, last.next = last, last, block
        block.heading = last.text.strip("#> ") if last.is_heading else last.heading
    blocks.append(block)


def _row(first: int, line: str, titles: list[str]) -> Block:
    cells = dict(zip(titles, line.strip(" |").split("|"), strict=False))
    for title, cell in cells.items():
        if re.fullmatch(_NOT_NOW, title) and cell.strip():
            line = line.replace(f"|{cell}", "| ", 1)
    return Block(first, [line], cells={title: cell.strip() for title, cell in cells.items()})


def _passages(lines: list[str], first: int, end: int) -> Iterator[Block]:
    """Notes often give each line of a paragraph its own subject."""
    start = first
    for index in range(first + 1, end + 1):
        before = lines[index - 1].rstrip()
        is_full = 40 < len(before) < 200 and before[0] != "|" and before[-1] not in ".。!?:"
        is_last = index == end or index - start >= _LONGEST_WRAP
        if is_last or not is_full or re.match(_BEGINS_A_LINE, lines[index]):
            yield Block(start, lines[start:index])
            start = index


def _prose_lines(text: str) -> list[str]:
    """Return the lines, with blanks for comments and for what frontmatter declares."""
    body = 0
    if text.lstrip("\ufeff").lstrip().startswith("---"):
        # PyYAML is slow to import, and a final message has no frontmatter.
        from scanner.text import frontmatter

        body = frontmatter.lines_before_body(text)
    text = re.sub("[\r\xa0\u202f\ufeff]", " ", text)
    lines = markdown.parse(text, body).lines if "<!--" in text else text.split("\n")
    head = re.sub(_DECLARATION, lambda key: "\n" * key[0].count("\n"), "\n".join(lines[:body]))
    # The quotes round a YAML value are no quotation.
    head = re.sub(r"""(?m)^( *+[\w-]++: ++)(["'])(.*)\2 *$|^--- *$""", r"\1\3", head)
    return [*head.split("\n")[:body], *lines[body:]]


@lru_cache(maxsize=64)
def _is_a_plan(label: str) -> bool:
    text = re.sub(r"`[^`]*`|\*", "", label[:200].lower())
    words = list(re.finditer(phrases_for(text).plan, text)) if text else []
    if re.search(_REPORTS, text) and not re.search(r"must|should|expect|^before", text):
        return False
    opening = re.split(r" [—–-] |[:(]", re.sub(r"^[\W\d]++", "", text))[0]
    is_short = len(re.findall(r"[a-z]++|[^ -~]{1,3}", opening)) <= 4
    for word in words:
        is_the_subject = opening.startswith(word[0]) or (is_short and word[0] in opening)
        is_last = not text[word.end() :].strip(" :")
        if is_the_subject or is_last or not re.match(_ALSO_A_TOPIC, word[0]):
            return True
    return False


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Notes indent freely, and wrap Markdown in tags such as <details> with no blank line.
    rules = ["table", "fence", "blockquote", "hr", "list", "heading", "lheading"]
    return MarkdownIt("zero").enable(rules).disable("inline")
