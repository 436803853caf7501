"""Write boxes and arrows as Mermaid or DOT. Whatever a label says stays text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scanner.text.quote import one_line


@dataclass(frozen=True, slots=True)
class Box:
    key: str
    """A name of our own, so that a label such as ``end`` or ``node`` is no keyword."""
    label: str
    colour: str | None = None


@dataclass(frozen=True, slots=True)
class Arrow:
    start: Box
    end: Box
    label: Sequence[str]
    """Its lines."""
    colour: str | None = None


@dataclass(frozen=True, slots=True)
class Diagram:
    name: str
    boxes: Sequence[Box]
    arrows: Sequence[Arrow]

    def as_mermaid(self) -> str:
        lines = [f'{box.key}["{_mermaid_text(box.label)}"]' for box in self.boxes]
        for arrow in self.arrows:
            label = "<br>".join(map(_mermaid_text, arrow.label))
            lines.append(f'{arrow.start.key} -->|"{label}"| {arrow.end.key}')
        for number, arrow in enumerate(self.arrows):
            if arrow.colour:
                lines.append(f"linkStyle {number} stroke:{arrow.colour}")
        lines += [f"style {box.key} stroke:{box.colour}" for box in self.boxes if box.colour]
        return "\n    ".join(["flowchart LR", *lines])

    def as_dot(self) -> str:
        lines = [f"digraph {self.name} {{", "rankdir=LR;"]
        for box in self.boxes:
            lines.append(f"{box.key} {_dot_attributes([box.label], box.colour)};")
        for arrow in self.arrows:
            attributes = _dot_attributes(arrow.label, arrow.colour)
            lines.append(f"{arrow.start.key} -> {arrow.end.key} {attributes};")
        return "\n    ".join(lines) + "\n}"


def _dot_attributes(label: Sequence[str], colour: str | None) -> str:
    text = "\\n".join(map(_dot_text, label))
    return f'[label="{text}", color={colour}]' if colour else f'[label="{text}"]'


def _mermaid_text(text: str) -> str:
    """Escape a label for Mermaid.

    Labels are read as Markdown too, where ``__init__`` would be a bold "init".
    """
    special = r"[^\w ,./@-]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda char: f"#{ord(char[0])};", one_line(text))


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
