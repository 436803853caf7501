"""A contract's terms, and how the text of a step changes them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import AcceptanceTest, Contract, WorkKind
from scanner.dialogs.directory import Dialog, Directory, party_key


def _acceptance_tests(text: str) -> tuple[AcceptanceTest, ...]:
    parts = (line.rpartition("=") for line in text.splitlines())
    return tuple(AcceptanceTest(path, digest) for path, _, digest in parts)


_READERS: dict[str, Callable[[str], Any]] = {
    "deadline": lambda text: parse_time(text) if text else None,
    "check": lambda text: text or None,
    "min_passed": lambda text: int(text) if text else None,
    "after": lambda text: tuple(text.split()),
    "kind": lambda text: WorkKind(text or WorkKind.FEATURE),
    "known_failures": lambda text: text == "true",
    "strict": lambda text: text == "true",
    "acceptance_tests": _acceptance_tests,
    "sealed_tests": lambda text: tuple(text.split()),
    "agent": lambda text: text or None,
    "unread": lambda text: text or None,
}

TERMS = ("receiver", "deliverable", *_READERS)
PROOF_TERMS = (
    "check",
    "min_passed",
    "kind",
    "known_failures",
    "strict",
    "acceptance_tests",
    "sealed_tests",
    "unread",
)
"""The terms that say what counts as done."""


def with_terms(contract: Contract, terms: Mapping[str, str], directory: Directory) -> Contract:
    changes = {term: read(terms[term]) for term, read in _READERS.items() if term in terms}
    if terms.get("deliverable"):
        changes["deliverable"] = terms["deliverable"]
    contract = replace(contract, **changes)
    if terms.get("receiver"):
        return _with_receiver(contract, terms["receiver"], directory)
    return contract


def _with_receiver(contract: Contract, name: str, directory: Directory) -> Contract:
    sender = contract.asker or contract.opener
    named = directory.reachable(name, sender)
    owers = tuple(directory.addressees(name, sender))
    receivers = tuple(directory.answering_to(name, sender))
    # What a dialog asked of itself stays its own when its project gains a worktree.
    if sender and sender == named and sender not in owers and _came_later(owers, contract):
        owers, receivers = (sender, *owers), (sender, *receivers)
    return replace(
        contract,
        receiver=named.name if named else party_key(name),
        owers=owers,
        receivers=receivers,
        holder=contract.holder if contract.holder in owers else None,
    )


def _came_later(dialogs: tuple[Dialog, ...], contract: Contract) -> bool:
    return all(datetime.fromisoformat(dialog.joined) > contract.opened for dialog in dialogs)
