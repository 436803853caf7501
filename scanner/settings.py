"""How a package declares its settings, and the limits that all of them share."""

from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")


def setting(default: T, doc: str, *, choices: tuple[str, ...] = (), project: bool = False) -> T:
    """Declare a field of a settings section; ``project`` lets ``.mesh.toml`` set it too.

    Values are ``bool``, ``int``, ``float``, ``str``, ``tuple[str, ...]`` or ``dict[str, str]``.
    """
    metadata = {"doc": doc, "choices": choices, "project": project}
    return field(default_factory=lambda: default, metadata=metadata)


@dataclass(frozen=True, slots=True)
class Limits:
    note_bytes: int = setting(2 * 1024 * 1024, "The largest note that is read.")
    frontmatter_bytes: int = setting(256 * 1024, "The largest frontmatter that is read.")
    frontmatter_depth: int = setting(32, "The deepest nesting in frontmatter.")
    claims_per_note: int = setting(1000, "The most claims in one note.")
    run_seconds: float = setting(600.0, "How long one run may take.", project=True)
    output_bytes: int = setting(1024 * 1024, "How much of the end of a run's output is kept.")
