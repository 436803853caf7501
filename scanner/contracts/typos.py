"""Find what was meant as part of a contract but isn't read as one, so that it can't vanish."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from scanner.contracts.model import Status
from scanner.problems import Unreadable
from scanner.text import markdown
from scanner.text.fields import Fields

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
    "kind": ("kind",),
    "known_failures": ("known_failures",),
    "untested": ("untested",),
    "strict": ("strict",),
    "acceptance_tests": ("acceptance_tests",),
    "sealed_tests": ("sealed_tests",),
    "agent": ("agent",),
    "dispute": ("dispute",),
    "review": ("review",),
    "note": ("note",),
    "reason": ("reason",),
    "issued_at": ("issued_at",),
    "consumed_at": ("consumed_at",),
}
"""Each field of a contract, with its keys in order of precedence."""

COMMON_WORDS = ("note", "review", "kind", "untested", "agent", "dispute")
"""Notes also use these keys for other things, so one that we can't read is no mistake."""

_FIELD_OF = {key: name for name, keys in SPELLINGS.items() for key in keys}
_HOLDERS = ("contract", "contracts", "contract_id")
_TERMS = ("giver", "receiver", "due", "deadline", "check", "min_passed")
_PROOF = ("check", "min_passed")
_PROSE = ("description", "summary", "title", "name", "notes", "context", "why")
_WORDS_FOR_A_CHECK = ("test", "tests", "command", "cmd", "verify", "run")
_IN_TEXT = r"(?im)^contracts?: *\n\s*(?:- +)?id:|^contract_id: *\S"


class LostProof(Unreadable):
    """A mistake by which a contract may have lost its check or its count."""


def misspelled_keys(block: Fields, is_check: Callable[[str], bool]) -> Iterator[Unreadable]:
    """Report keys that look like slips for ours.

    Other keys are welcome, but ``dealine:`` would silently mean "never due".
    """
    given = {_FIELD_OF[key] for key in block if key in _FIELD_OF}
    for key, value in block.items():
        if key in _FIELD_OF or key in ("consumed_by", "source_session", "close_loop"):
            continue
        meant = _similar_key(key)
        if (
            meant is None
            and {"giver", "receiver"} <= given
            and _holds_a_check(key, value, is_check)
        ):
            meant = "check"
        if meant and _FIELD_OF[meant] not in given:
            fault = LostProof if meant in _PROOF else Unreadable
            yield fault(block.line_of(key), f"`{key}` isn't read. Did you mean `{meant}`?")


def _similar_key(key: str) -> str | None:
    from difflib import get_close_matches

    known = [name for name in _FIELD_OF if name not in COMMON_WORDS]
    meant = get_close_matches(key, known, 1, 0.81) or [key.split("_")[0]]
    return meant[0] if meant[0] in known else None


def _holds_a_check(key: str, value: object, is_check: Callable[[str], bool]) -> bool:
    if key in _PROSE or not value:
        return False
    values = value if isinstance(value, list) else [value]
    commands = [item for item in values if isinstance(item, str)]
    return bool(commands) and (key in _WORDS_FOR_A_CHECK or any(map(is_check, commands)))


def stray_keys(levels: Sequence[Fields], blocks: Sequence[Fields]) -> Iterator[Unreadable]:
    """Find terms that stand beside a contract instead of in it, or under another key."""
    given = {_FIELD_OF[key] for block in blocks for key in block if key in _FIELD_OF}
    has_holder = any(key in level for level in levels for key in _HOLDERS)
    for level in levels:
        yield from _wrong_holders(level)
        if level.get("contract_id") or not (has_holder or _has_parties(level)):
            continue
        if stray := _first_stray(level, given):
            advice = "Indent it under the contract's `id`, or put `contract_id:` beside it."
            fault = LostProof if any(key in level for key in _PROOF) else Unreadable
            yield fault(level.line_of(stray), f"`{stray}` is in no contract. {advice}")


def _wrong_holders(level: Fields) -> Iterator[Unreadable]:
    for key, value in level.items():
        first = value[0] if isinstance(value, list) and value else value
        if key == "contractid":
            meant = "contract_id"
        elif key not in (*_HOLDERS, "metadata") and _has_parties(first):
            meant = "contracts"
        else:
            continue
        yield Unreadable(level.line_of(key), f"`{key}` isn't read. Did you mean `{meant}`?")


def _first_stray(level: Fields, given: set[str]) -> str | None:
    is_step = level.get("status") in tuple(Status) and level["status"] != Status.OUTSTANDING
    for key in (*_TERMS, "status") if is_step else _TERMS:
        if key in level and _FIELD_OF[key] not in given:
            return key
    return None


def contract_in_body(text: str, body_start: int) -> Iterator[Unreadable]:
    """Find a contract outside the frontmatter. One in a code block amid prose is an example."""
    if "ontract" not in text or not re.compile(_IN_TEXT).search(text, body_start):
        return
    first_line = text.count("\n", 0, body_start)
    document = markdown.parse(text[body_start:])
    body = "\n".join(document.lines)
    found = re.search(_IN_TEXT, body)
    if found is None:
        return
    line = body.count("\n", 0, found.start())
    fence = document.fences.get(line)
    if fence is None or not "".join(document.lines[: fence.first]).strip():
        advice = "Put it at the top of the file, between two `---` lines."
        yield Unreadable(first_line + line + 1, f"this contract isn't in the frontmatter. {advice}")


def _has_parties(value: object) -> bool:
    return isinstance(value, Mapping) and "giver" in value and "receiver" in value
