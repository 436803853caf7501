"""The block structure of Markdown: its headings and code blocks. Lines are numbered from 0."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_HAS_STRUCTURE = r"#|```|~~~|--|=="
_CODE_OR_COMMENT = r"(?s)`[^`\n]*+`|<!--(?:(?!<!--).)*?-->"


@dataclass(frozen=True, slots=True)
class Heading:
    first: int
    last: int
    """The same as ``first``, unless it is underlined."""
    level: int
    text: str


@dataclass(frozen=True, slots=True)
class Fence:
    first: int
    last: int
    """The opening and the closing line. One that is never closed ends past its last line."""
    language: str


@dataclass(frozen=True, slots=True)
class Document:
    lines: list[str]
    """With the text of HTML comments taken out."""
    headings: list[Heading]
    fences: dict[int, Fence]
    """By each of their lines."""


def parse(text: str, first_line: int = 0) -> Document:
    """Read ``text`` from ``first_line`` on. What lies before that is frontmatter."""
    document = _blocks(text.split("\n"), first_line)
    if "<!--" not in text:
        return document
    return _blocks(_without_comments(text, document.fences).split("\n"), first_line)


def _blocks(lines: list[str], first_line: int) -> Document:
    document = Document(lines, [], {})
    body = "\n" * first_line + "\n".join(lines[first_line:])
    if not re.search(_HAS_STRUCTURE, body):
        return document
    tokens = _parser().parse(re.sub("[\r\xa0\ufeff]", " ", body))
    for index, token in enumerate(tokens):
        first, end = token.map or (0, 0)
        if token.type == "heading_open":
            text = tokens[index + 1].content
            document.headings.append(Heading(first, end - 1, int(token.tag[1]), text))
        elif token.type == "fence":
            is_closed = end - 1 > first and token.markup in lines[end - 1]
            fence = Fence(first, end - 1 if is_closed else end, token.info.strip().lower())
            document.fences.update(dict.fromkeys(range(first, end), fence))
    return document


def _without_comments(text: str, fences: dict[int, Fence]) -> str:
    kept, position, line = [], 0, 0
    for found in re.finditer(_CODE_OR_COMMENT, text):
        line += text.count("\n", position, found.start())
        is_comment = found[0].startswith("<") and line not in fences
        breaks = found[0].count("\n")
        kept += [text[position : found.start()], "\n" * breaks if is_comment else found[0]]
        position, line = found.end(), line + breaks
    return "".join([*kept, text[position:]])


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Notes indent freely, and wrap Markdown in tags such as <details> with no blank line.
    return MarkdownIt("commonmark").disable(["inline", "code", "html_block", "reference"])
