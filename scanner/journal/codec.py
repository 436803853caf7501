"""Turn records into the journal's lines, and back."""

import json
import os
from datetime import datetime
from typing import Any

import msgspec

from scanner.journal import records
from scanner.journal.records import UNSTAMPED, Record

VERSION = 1

Line = dict[str, Any]

_TYPES = {str(kind.__struct_config__.tag): kind for kind in Record.__subclasses__()}


def stamp(record: Record, host: str, now: datetime) -> Line:
    """Return the record as it is stored, with its id, time and host."""
    fields = msgspec.to_builtins(record, builtin_types=(datetime,))
    at, origin, imported = (fields.pop(name, None) for name in ("at", "origin", "imported"))
    at = now if at in (None, UNSTAMPED) else at
    line = {"v": VERSION, "id": os.urandom(8).hex(), "at": at, "host": host, **fields}
    if origin:
        line["origin"] = origin
    if imported:
        line["imported"] = imported
    return line


def spell(line: Line) -> str:
    # msgspec's own JSON would refuse the surrogates that stand for odd bytes in a path.
    return json.dumps(line, default=datetime.isoformat) + "\n"


def read(line: Line) -> Record | None:
    """Return None for a kind that a later release added. Raises `msgspec.ValidationError`."""
    kind = _type_of(line)
    return msgspec.convert(line, kind) if kind else None


def _type_of(line: Line) -> type[Record] | None:
    """Return the class of a line's record. Two kinds have a second, shorter form."""
    if line["kind"] == "layer":
        return records.Grant if line.get("layer") else records.GrantWithdrawn
    if line["kind"] == "candidate":
        return records.MemoryProposed if "draft" in line else records.MemoryDecided
    return _TYPES.get(line["kind"])
