"""One memory file, in any of its three generations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

from mesh.extensions.common.governed_files import Page, frontmatter
from mesh.extensions.layers.guards import objection
from mesh.extensions.memory.drafts import TYPES
from recall.terms import terms_of
from scanner.problems import Unreadable
from scanner.text import markdown
from scanner.text.fields import as_list

VARIANTS = ("light", "balanced", "strict")


@dataclass(frozen=True, slots=True, eq=False)
class Memory:
    id: str
    type: str
    scope: str
    path: str
    """Inside the store."""
    page: Page
    fields: dict[str, Any]
    title: str
    sections: dict[str, str]
    """By lower-cased heading, the variants among them."""
    terms: frozenset[str]

    @property
    def file(self) -> str:
        return self.page.file

    @property
    def content(self) -> str:
        return self.sections.get("content", "")

    def word(self, key: str) -> str:
        return str(self.fields.get(key) or "").lower()

    def words(self, *keys: str) -> list[str]:
        return [item.lower() for key in keys for item in as_list(self.fields.get(key))]

    def text(self, variant: str) -> str:
        """Return what a session is given: one wording, and what the person added to it."""
        wordings = (self.sections.get(name) for name in (variant, "balanced", "light", "strict"))
        wording = next(filter(None, wordings), self.content)
        note = self.sections.get("human note")
        return f"{wording}\n\nThe person's note: {note.removeprefix('- ')}" if note else wording

    def to_json(self, variant: str) -> dict[str, str]:
        names = {"id": self.id, "type": self.type, "scope": self.scope, "file": self.file}
        return names | {"title": self.title, "text": self.text(variant)}


@lru_cache(maxsize=4096)
def read_memory(page: Page, scope: str, path: str) -> Memory | str:
    """Return the memory, or why it can't be loaded."""
    try:
        fields, body = frontmatter(page)
    except Unreadable as fault:
        return f"line {fault.line}: {fault.message}"
    name, kind = fields.get("id"), TYPES.get(str(fields.get("type")).lower())
    if not (name and isinstance(name, str) and kind):
        return "its frontmatter needs an `id`, and a `type` of rule, skill or knowledge"
    sections: dict[str, str] = {}
    for heading, start, end in spans(body):
        sections[heading] = f"{sections.get(heading, '')}\n{body[start:end]}".strip()
    if not any(sections.get(heading) for heading in ("content", *VARIANTS)):
        return "it has nothing under `## Content`"
    if reason := objection(re.sub(r"(?im)^author(?:_email)? *:.*", "", page.text)):
        return reason
    title = heading_line[1].strip() if (heading_line := re.search(r"(?m)^#\s(.+)", body)) else name
    labels = [*as_list(fields.get("tags")), *as_list(fields.get("triggers"))]
    searched = [title, *labels, *(sections.get(key, "") for key in ("content", "human note"))]
    terms = frozenset(terms_of("\n".join(searched)))
    return Memory(name, kind, scope, path, page, fields, title, sections, terms)


def spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each section's lower-cased heading, and where its text starts and ends."""
    from scanner.text.frontmatter import lines_before_body

    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    name, start = None, 0
    for heading in markdown.parse(text, lines_before_body(text)).headings:
        words = " ".join(heading.text.lower().split())
        is_section = heading.level == 2 or (heading.level == 3 and words in VARIANTS)
        if is_section and heading.first == heading.last:
            if name:
                yield name, start, line_starts[heading.first]
            name, start = words, line_starts[heading.last + 1] - 1
    if name:
        yield name, start, len(text)


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Return shared ÷ √(size × size), or 0 with fewer than two shared words."""
    shared = len(one & other)
    return float(shared / (len(one) * len(other)) ** 0.5) if shared >= 2 else 0.0
