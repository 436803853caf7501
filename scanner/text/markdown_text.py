"""Keep users' text as text in Markdown, where it could else mention, link or embed."""

import re

from scanner.text.quote import one_line, printable


def code(text: str, most: int = 400) -> str:
    """Return one line as a code span."""
    line = one_line(text, most)
    fence = _longer_fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line or not line else f"{fence}{line}{fence}"


def code_block(text: str, language: str = "text") -> str:
    fence = _longer_fence(text, 3)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _longer_fence(text: str, shortest: int) -> str:
    return "`" * max(shortest, 1 + max(map(len, re.findall("`+", text)), default=0))
