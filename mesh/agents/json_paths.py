"""Reach into JSON that may have any shape."""

from collections.abc import Mapping
from typing import Any


def dig(value: object, *keys: str) -> Any:
    """Return what lies at ``keys`` in nested mappings, or ``None``."""
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def text_at(value: object, *keys: str) -> str:
    """Return the string at ``keys``, or nothing if it isn't one."""
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""
