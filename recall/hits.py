"""What a search is asked, and what it answers."""

import math
from dataclasses import dataclass, field
from typing import Literal

Mode = Literal["hybrid", "lexical"]

HIDDEN = -math.inf
"""The boost that keeps a note out of the hits."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The notes in ``folders`` (``None``: all of them), plus ``files``, minus ``hidden``."""

    folders: frozenset[str] | None
    files: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()

    def holds(self, file: str, folder: str) -> bool:
        is_inside = self.folders is None or folder in self.folders or file in self.files
        return is_inside and file not in self.hidden


@dataclass(frozen=True, slots=True)
class Hit:
    file: str
    folder: str
    modified: float
    score: float
    passage: str
    inject: bool
    """Whether a prompt would get this note."""
    why: dict[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Found:
    hits: list[Hit]
    mode: Mode
    reason: str | None = None
    """Why the mode is lexical."""
    vector: list[float] | None = None
    """The query's embedding, of unit length."""
