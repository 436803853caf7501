"""Find what was meant as part of a contract but isn't read as one, so that it can't vanish."""

import re
from collections.abc import Iterator, Mapping, Sequence

from scanner.contracts.model import Status
from scanner.notes.fields import Fields
from scanner.problems import Unreadable

SPELLINGS = {
    "id": ("contract_id", "id"),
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
"""Each field of a contract, with its keys in order of precedence."""

_FIELD_OF = {key: name for name, keys in SPELLINGS.items() for key in keys}
_HOLDERS = ("contract", "contracts", "contract_id")
_TERMS = ("giver", "receiver", "due", "deadline", "check", "min_passed")
_IN_TEXT = r"(?im)^contracts?: *\n\s*(?:- +)?id:|^contract_id: *\S"


def misspelled_keys(block: Fields) -> Iterator[Unreadable]:
    """Other keys are welcome, but ``dealine:`` would silently mean "never due"."""
    given = {_FIELD_OF[key] for key in block if key in _FIELD_OF}
    for key in block:
        if key in _FIELD_OF or key in ("consumed_by", "source_session", "close_loop"):
            continue
        from difflib import get_close_matches

        meant = get_close_matches(key, _FIELD_OF, 1, 0.81) or [key.split("_")[0]]
        if meant[0] in _FIELD_OF and _FIELD_OF[meant[0]] not in given:
            yield Unreadable(block.line_of(key), f"`{key}` isn't read. Did you mean `{meant[0]}`?")


def stray_keys(levels: Sequence[Fields], blocks: Sequence[Fields]) -> Iterator[Unreadable]:
    """Find terms that stand beside a contract instead of in it, or under another key."""
    given = {_FIELD_OF[key] for block in blocks for key in block if key in _FIELD_OF}
    has_holder = any(key in level for level in levels for key in _HOLDERS)
    for level in levels:
        for key, value in level.items():
            first = value[0] if isinstance(value, list) and value else value
            if key == "contractid" or (key not in (*_HOLDERS, "metadata") and _has_parties(first)):
                meant = "contract_id" if key == "contractid" else "contracts"
                yield Unreadable(level.line_of(key), f"`{key}` isn't read. Did you mean `{meant}`?")
        is_step = level.get("status") in tuple(Status) and level["status"] != Status.OUTSTANDING
        keys = (*_TERMS, "status") if is_step else _TERMS
        strays = [key for key in keys if key in level and _FIELD_OF[key] not in given]
        if strays and (has_holder or _has_parties(level)) and not level.get("contract_id"):
            advice = "Indent it under the contract's `id`, or put `contract_id:` beside it."
            yield Unreadable(level.line_of(strays[0]), f"`{strays[0]}` is in no contract. {advice}")


def contract_in_body(text: str, body_start: int) -> Iterator[Unreadable]:
    """Find a contract outside the frontmatter. One in a code block amid prose is an example."""
    found = re.compile(_IN_TEXT).search(text, body_start) if "ontract" in text else None
    if found:
        before = text[body_start : found.start()]
        if before.count("```") % 2 == 0 or before.lstrip().startswith("```"):
            advice = "Put it at the top of the file, between two `---` lines."
            line = text.count("\n", 0, found.start()) + 1
            yield Unreadable(line, f"this contract isn't in the frontmatter. {advice}")


def _has_parties(value: object) -> bool:
    return isinstance(value, Mapping) and "giver" in value and "receiver" in value
