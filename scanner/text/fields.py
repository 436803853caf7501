"""Frontmatter as values that remember their lines."""

import re
from typing import Any


class Fields(dict[str, Any]):
    """A YAML mapping. Its values are strings, lists and further `Fields`."""

    def __init__(self, line: int = 1) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}

    def line_of(self, key: str) -> int:
        return self.lines.get(key, self.line)


def as_list(value: object) -> list[str]:
    """Read a value that may be written as a list or as ``a, b``."""
    items = value if isinstance(value, list) else re.split("[,;]", str(value or ""))
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]


def is_true(value: object) -> bool:
    return isinstance(value, str) and value.lower() in ("true", "yes", "on", "y", "1")
