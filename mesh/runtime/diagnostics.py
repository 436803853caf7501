"""What a check reports."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "problem"]
    """With a warning the mesh works, but not as well as it could."""
    message: str
    fix: str | None = None
