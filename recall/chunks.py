"""Cut a note into passages that follow its headings."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass

from scanner.text import markdown

CHUNK_CHARS = 400
CONTEXT_CHARS = 120
KEY_BYTES = 16

# From the most natural place to cut to the least.
_BREAKS = (r"(?<=\n\n)", r"(?<=\n)", r"(?<=[.!?] )|(?<=[。！？])", r"(?<= )")


@dataclass(frozen=True, slots=True)
class Chunk:
    context: str
    """The note's title and the heading above the passage."""
    passage: str

    @property
    def text(self) -> str:
        return f"{self.context}\n{self.passage}".strip()

    @property
    def key(self) -> bytes:
        """The name of its vector. The path is no part of it, so a rename embeds nothing."""
        return hashlib.blake2b(self.text.encode(errors="replace"), digest_size=KEY_BYTES).digest()


def chunks_of(title: str, summary: str, body: str) -> list[Chunk]:
    """Return the summary's chunks, then the body's. The first heading stands in for a title."""
    sections = list(_sections(body))
    title = title or next((heading for heading, _ in sections if heading), "")
    chunks = [
        Chunk(_context(title, heading), passage.strip())
        for heading, text in [("", summary), *sections]
        for passage in _cut(text.strip(), _BREAKS)
        if any(character.isalnum() for character in passage)
    ]
    headings = "\n".join(heading for heading, _ in sections).strip() or title
    return chunks or [Chunk("", passage) for passage in _cut(headings, _BREAKS)]


def _context(title: str, heading: str) -> str:
    parts = dict.fromkeys(part[:CONTEXT_CHARS] for part in (title, heading) if part)
    return ": ".join(parts)


def _sections(body: str) -> Iterator[tuple[str, str]]:
    lines = body.split("\n")
    title, start = "", 0
    for heading in markdown.parse(body).headings:
        if len(heading.text) <= CONTEXT_CHARS:
            yield title, "\n".join(lines[start : heading.first])
            # An underlined one may be a sentence with a rule below it, so it stays in the text.
            is_underlined = heading.last > heading.first
            title, start = heading.text, heading.first if is_underlined else heading.last + 1
    yield title, "\n".join(lines[start:])


def _cut(text: str, breaks: tuple[str, ...]) -> Iterator[str]:
    if not breaks:
        yield from (text[at : at + CHUNK_CHARS] for at in range(0, len(text), CHUNK_CHARS))
        return
    packed = ""
    for part in re.split(breaks[0], text):
        for piece in [part] if len(part) <= CHUNK_CHARS else _cut(part, breaks[1:]):
            if packed and len(packed) + len(piece) > CHUNK_CHARS:
                yield packed
                packed = ""
            packed += piece
    if packed:
        yield packed
