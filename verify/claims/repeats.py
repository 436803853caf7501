"""Count a result once, though a note says it again or pastes its output."""

import re
from dataclasses import replace

from scanner.proofs import Claim
from verify.claims.pages import Page
from verify.runners.tasks import KINDS

_ONLY_A_FIGURE = r"(?i)\W*+(?:(?:\w++ )?(?:results?|output)(?: \w++)?\W++)?\d[\d,/]*+ passed\b"
_SAME_STATEMENT = 8
"""How many lines apart a sentence and the output that it introduces may be."""


def add_claim(claim: Claim, claims: list[Claim], page: Page) -> None:
    """Add ``claim``, or fold it into a recent one that it repeats."""
    for index in reversed(range(len(claims))[-len(KINDS) :]):
        first = claims[index]
        if _repeats(first, claim, page):
            kept = claim if claim.command and not first.command else first
            claims[index] = replace(
                kept,
                claimed=first.claimed or claim.claimed,
                cwd=first.cwd or claim.cwd,
                commit=first.commit or claim.commit,
            )
            return
    claims.append(claim)


def _repeats(first: Claim, second: Claim, page: Page) -> bool:
    details = [(claim.claimed, claim.cwd, claim.commit) for claim in (first, second)]
    disagree = any(one and other and one != other for one, other in zip(*details, strict=True))
    if first.kind != second.kind or disagree:
        return False
    is_next = page.neighbour(first.line - 1, 1) == second.line - 1
    if second.command and is_next and not first.command and not first.claimed:
        return page.is_label(first.line - 1)
    if second.command:
        is_same_run = (first.command, first.cwd) == (second.command, second.cwd)
        return is_same_run and _are_one_report(first.line - 1, second.line - 1, page)
    if _is_its_output(first.line - 1, second.line - 1, page):
        return True
    if is_next and not first.claimed:
        return re.match(_ONLY_A_FIGURE, second.text) is not None
    if first.line != second.line or first.is_partial != second.is_partial:
        return False
    if first.command:
        return first.kind != "tests" or second.claimed == first.claimed
    if first.is_partial:
        # Two sentences may each be about other tests.
        return first.text == second.text
    return first.kind in ("tests", "build") or first.text == second.text


def _is_its_output(label: int, line: int, page: Page) -> bool:
    """Whether ``line`` is in the code block that the line ``label`` introduces."""
    fence = page.fence_at(line)
    return fence is not None and page.is_label(label) and page.neighbour(label, 1) == fence.first


def _are_one_report(one: int, other: int, page: Page) -> bool:
    """Whether the lines are near each other, with no heading or new label between them."""
    first, last = sorted((one, other))
    if last - first > _SAME_STATEMENT:
        return False
    if page.fence_at(last):
        return True
    return not any(page.is_label(index) for index in range(first + 1, last))
