"""Find what a note's frontmatter says about contracts, in every shape and spelling."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import Review, Status, WorkKind
from scanner.contracts.terms import PROOF_TERMS
from scanner.contracts.typos import COMMON_WORDS, SPELLINGS, LostProof, misspelled_keys, stray_keys
from scanner.errors import BadInput
from scanner.problems import Unreadable
from scanner.text.fields import Fields, as_list, is_true

CONTRACT_ID = r"\w[\w.:-]{0,199}"

_SYNONYMS = {"open": "outstanding", "done": "consumed", "canceled": "cancelled"}
_IDENTITY = {"receiver", "deliverable"}


@dataclass(frozen=True, slots=True)
class Entry:
    """One note's word on one contract: only the fields that it spells out, as text."""

    id: str
    line: int
    values: dict[str, str]


def read_entries(
    header: Fields, is_check: Callable[[str], bool]
) -> tuple[list[Entry], list[Unreadable]]:
    """Return the entries of a frontmatter, one per contract id, and what was wrong in it."""
    entries: dict[str, Entry] = {}
    faults: list[Unreadable] = []
    inner = header.get("metadata")
    levels = [header, inner] if isinstance(inner, Fields) else [header]
    description = levels[-1].get("description") or header.get("description")
    blocks = list(_blocks(levels, faults))
    strays = list(stray_keys(levels, blocks))
    faults += strays
    for block in blocks:
        own_faults = list(misspelled_keys(block, is_check))
        values = _values(block, own_faults)
        faults += own_faults
        lost = [fault for fault in (*own_faults, *strays) if isinstance(fault, LostProof)]
        if lost and "receiver" in values:
            values["unread"] = lost[0].message
        contract_id = values.pop("id", "")
        if not re.fullmatch(CONTRACT_ID, contract_id):
            advice = "letters, digits and _ . : - only, like `id: cnt_0a1b2c3d`"
            faults.append(Unreadable(block.line, f"a contract needs an id of {advice}."))
            continue
        if "giver" in values and not values.get("deliverable") and isinstance(description, str):
            values["description"] = description
        entry = entries.setdefault(contract_id.lower(), Entry(contract_id, block.line, {}))
        if _is_another_request(entry.values, values):
            message = f"{contract_id} is also the id on line {entry.line}. Give this one its own."
            faults.append(Unreadable(block.line, message))
        else:
            entry.values.update(values)
    return list(entries.values()), faults


def _blocks(levels: list[Fields], faults: list[Unreadable]) -> Iterator[Fields]:
    for level in levels:
        if level.get("contract_id"):
            yield level
        for key in ("contract", "contracts"):
            value = level.get(key) or []
            for item in value if isinstance(value, list) else [value]:
                if isinstance(item, Fields):
                    yield item
                elif not (isinstance(item, str) and re.fullmatch(r"[\w.:, -]*", item)):
                    message = f"`{key}` must hold `id:`, `giver:` and `receiver:` lines."
                    faults.append(Unreadable(level.line_of(key), message))


def _is_another_request(known: dict[str, str], values: dict[str, str]) -> bool:
    """Tell a copied block whose id was left as it was from a further step on one contract."""
    differs = any(known[name] != values[name] for name in _IDENTITY & known.keys() & values.keys())
    return differs and values.get("status", "") in ("", Status.OUTSTANDING)


def _values(block: Fields, faults: list[Unreadable]) -> dict[str, str]:
    values = {}
    for name, spellings in SPELLINGS.items():
        key = next((key for key in spellings if block.get(key)), spellings[-1])
        if key in block:
            try:
                values[name] = read_value(name, block[key])
            except BadInput as error:
                if name in COMMON_WORDS:
                    continue
                fault = LostProof if name in PROOF_TERMS else Unreadable
                faults.append(fault(block.line_of(key), str(error)))
                if name == "check":
                    # Dropping it would let the receiver's word close the contract.
                    values[name] = str(block[key])
    if "status" not in block and is_true(block.get("close_loop")) and block.get("consumed_by"):
        values["status"] = "consumed"
    return values


def read_value(name: str, value: object) -> str:
    """Return one field of a contract as the text that the journal keeps, or raise `BadInput`."""
    lists = {"after": _ids, "acceptance_tests": _acceptance_tests, "sealed_tests": _sealed_tests}
    if name in lists:
        return lists[name](value)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        raise BadInput(f"`{name}` must be one piece of text. Put it in quotes.")
    # Word processors and phones curl the quotes, and YAML then keeps them.
    if re.fullmatch(r"“[^“”]*”|‘[^‘’]*’", value):
        value = value[1:-1]
    if not value or (name == "deadline" and value.lower() == "none"):
        return ""
    return _normalized(name, value)


def _normalized(name: str, value: str) -> str:
    """Check a field's text, and return it in its one spelling."""
    if name == "status":
        status = _SYNONYMS.get(value.lower(), value.lower())
        if status not in tuple(Status):
            raise BadInput(f'unknown status "{value}". Use one of: {", ".join(Status)}.')
        return status
    if name in ("strict", "known_failures"):
        return "true" if is_true(value) else ""
    if name == "kind":
        return _kind(value)
    if name == "review" and value not in tuple(Review):
        raise BadInput(f'unknown review "{value}". Use one of: {", ".join(Review)}.')
    if name == "min_passed":
        if not re.fullmatch(r"\d{1,9}(\.0)?|\d{1,3}(,\d{3}){1,2}", value):
            raise BadInput(f'min_passed is "{value}". Write a whole number.')
        return str(int(value.replace(",", "").removesuffix(".0")))
    if name in ("deadline", "issued_at", "consumed_at"):
        parse_time(value, name)
    return value


def _kind(value: str) -> str:
    kind = {"fix": "feature"}.get(value.lower(), value.lower())
    if kind not in tuple(WorkKind):
        raise BadInput(f'unknown kind "{value}". Use one of: {", ".join(WorkKind)}.')
    return kind


def is_inside(path: str) -> bool:
    """Whether ``path`` names a file in a project, and not in its repository."""
    return path.isprintable() and {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _ids(value: object) -> str:
    return " ".join(as_list(value))


def _sealed_tests(value: object) -> str:
    digests = as_list(value)
    if not all(re.fullmatch(r"seal_[0-9a-f]{32}", digest) for digest in digests):
        raise BadInput("`sealed_tests` is written by `mesh contract new --sealed`. Use that.")
    return " ".join(digests)


def _acceptance_tests(value: object) -> str:
    lines = value if isinstance(value, list) else str(value).splitlines()
    for line in lines:
        path, _, digest = str(line).rpartition("=")
        if not (is_inside(path) and re.fullmatch(r"[0-9a-f]{32}", digest)):
            raise BadInput("`acceptance_tests` is written by `mesh contract new --test`. Use that.")
    return "\n".join(lines)
