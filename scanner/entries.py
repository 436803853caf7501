"""Find what a note's frontmatter says about contracts, in every shape and spelling."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from scanner.contracts import Status
from scanner.deadlines import parse_time
from scanner.errors import BadInput
from scanner.fields import Fields, Unreadable, as_list, is_true

CONTRACT_ID = r"\w[\w.:-]{0,199}"

_SPELLINGS = {
    "giver": ("from", "giver"),
    "receiver": ("to", "receiver"),
    "deadline": ("due", "deadline"),
    "deliverable": ("deliverable",),
    "status": ("status",),
    "check": ("check",),
    "min_passed": ("min_passed",),
    "after": ("after",),
    "reason": ("reason",),
    "issued_at": ("issued_at",),
    "consumed_at": ("consumed_at",),
}
_SYNONYMS = {"open": "outstanding", "done": "consumed", "canceled": "cancelled"}
_KNOWN_KEYS = {"id", "contract_id"}.union(*_SPELLINGS.values())


@dataclass(frozen=True, slots=True)
class Entry:
    """One note's word on one contract: only the fields that it spells out, as text."""

    id: str
    line: int
    values: dict[str, str]


def read_entries(header: Fields) -> tuple[list[Entry], list[Unreadable]]:
    """Return the entries of a frontmatter, one per contract id, and what was wrong in it."""
    entries: dict[str, Entry] = {}
    faults: list[Unreadable] = []
    for block, description in _blocks(header, faults):
        key = "contract_id" if block.get("contract_id") else "id"
        contract_id = block.get(key)
        if not isinstance(contract_id, str) or not re.fullmatch(CONTRACT_ID, contract_id):
            advice = "letters, digits and _ . : - only, like `id: cnt_0a1b2c3d`"
            faults.append(Unreadable(block.line_of(key), f"a contract needs an id of {advice}."))
            continue
        values = _values(block, faults)
        if description and "giver" in values and not values.get("deliverable"):
            values["description"] = description
        entry = entries.setdefault(contract_id.lower(), Entry(contract_id, block.line, {}))
        entry.values.update(values)
    return list(entries.values()), faults


def _blocks(header: Fields, faults: list[Unreadable]) -> Iterator[tuple[Fields, str]]:
    inner = header.get("metadata")
    levels = [header, inner] if isinstance(inner, Fields) else [header]
    description = levels[-1].get("description") or header.get("description")
    description = description if isinstance(description, str) else ""
    for level in levels:
        if level.get("contract_id"):
            yield level, description
        for key in ("contract", "contracts"):
            value = level.get(key) or []
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Fields):
                    faults.extend(_misspelled_keys(item))
                    yield item, description
                elif not (isinstance(item, str) and re.fullmatch(r"[\w.:, -]*", item)):
                    message = f"`{key}` must hold `id:`, `giver:` and `receiver:` lines."
                    faults.append(Unreadable(level.line_of(key), message))


def _misspelled_keys(block: Fields) -> Iterator[Unreadable]:
    """Other keys are welcome, but ``dealine:`` would silently mean "never due"."""
    for key in block.keys() - _KNOWN_KEYS - {"consumed_by", "source_session", "close_loop"}:
        from difflib import get_close_matches

        meant = get_close_matches(key, _KNOWN_KEYS, 1, 0.8) or _KNOWN_KEYS & {key.split("_")[0]}
        for known in set(meant) - block.keys():
            yield Unreadable(block.line_of(key), f"`{key}` isn't read. Did you mean `{known}`?")


def _values(block: Fields, faults: list[Unreadable]) -> dict[str, str]:
    values = {}
    for name, spellings in _SPELLINGS.items():
        key = next((key for key in spellings if block.get(key)), spellings[-1])
        if key in block:
            try:
                values[name] = read_value(name, block[key])
            except BadInput as error:
                faults.append(Unreadable(block.line_of(key), str(error)))
                if name == "check":
                    # Dropping it would let the receiver's word close the contract.
                    values[name] = str(block[key])
    if "status" not in block and is_true(block.get("close_loop")) and block.get("consumed_by"):
        values["status"] = "consumed"
    return values


def read_value(name: str, value: Any) -> str:
    """Return one field of a contract as the text that the journal keeps, or raise `BadInput`."""
    if name == "after":
        return " ".join(as_list(value))
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        raise BadInput(f"`{name}` must be one piece of text. Put it in quotes.")
    if not value or (name == "deadline" and value.lower() == "none"):
        return ""
    if name == "status":
        status = _SYNONYMS.get(value.lower(), value.lower())
        if status not in tuple(Status):
            raise BadInput(f'unknown status "{value}". Use one of: {", ".join(Status)}.')
        return status
    if name == "min_passed":
        if not re.fullmatch(r"\d{1,9}(\.0)?|\d{1,3}(,\d{3}){1,2}", value):
            raise BadInput(f'min_passed is "{value}". Write a whole number.')
        return str(int(value.replace(",", "").removesuffix(".0")))
    if name in ("deadline", "issued_at", "consumed_at"):
        parse_time(value, name)
    return value
