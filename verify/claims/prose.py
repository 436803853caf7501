"""Find the claims that a note makes in prose."""

import re
from collections.abc import Iterator
from dataclasses import replace

from scanner.errors import BadInput
from scanner.proofs import Claim
from verify.claims import places
from verify.claims.candidates import candidate_lines
from verify.claims.excerpts import excerpt
from verify.claims.lists import listed_checks
from verify.claims.markup import kinds_of_command
from verify.claims.pages import Page
from verify.claims.passages import Said, said_in, with_nearby_command
from verify.claims.sentences import BULLET
from verify.claims.transcripts import folder_entered, pasted_runs
from verify.commands.kinds import KINDS

_SAME_STATEMENT = 8
"""How many lines apart a sentence and the output that it introduces may be."""


def find_claims(text: str, limit: int = 1000) -> list[Claim]:
    """The prose claims of a whole note, in order. Raises `BadInput` past ``limit``."""
    candidates = candidate_lines(text)
    if not candidates:
        return []
    page = Page(text)
    claims: list[Claim] = []
    for said in _all_said(page, candidates):
        if claim := _claim(said, page):
            _add(claim, claims, page)
        if len(claims) > limit:
            raise BadInput(f"more than {limit:,} claims. Split the note, or raise its limit.")
    return sorted(claims, key=lambda claim: claim.line)


def _all_said(page: Page, candidates: list[int]) -> Iterator[Said]:
    done = -1
    for index in candidates:
        if index <= done or page.is_titles(index):
            continue
        if fence := page.fence_at(index):
            lines = range(fence.first, fence.last + 1)
            for line, statement in pasted_runs(page, fence):
                said = Said(statement, line, page.lines[line], "")
                yield said if statement.command else with_nearby_command(said, [], page, lines)
        else:
            lines = page.passage(index)
            lines = range(max(lines.start, done + 1), lines.stop)
            listed = [
                Said(statement, line, page.lines[line], page.lines[line])
                for line, statement in listed_checks(page, lines[-1])
            ]
            for said in said_in(page, lines):
                # "All green:" adds nothing to the checks that it stands for.
                if said.statement.kind or not listed:
                    yield said
            yield from listed
        done = lines[-1]


def _claim(said: Said, page: Page) -> Claim | None:
    statement = said.statement
    command = statement.command
    kind = statement.kind or (kinds_of_command(command)[0] if command else None)
    if kind is None:
        return None
    cwd = None
    if command and (prefixed := re.fullmatch(r"([\w./-]+)/ (.+)", command)):
        cwd, command = prefixed.groups()
    elif command and not command.startswith("cd "):
        cwd = _folder(command, said, page)
    return Claim(
        text=excerpt(said.words),
        line=said.line + 1,
        kind=kind,
        command=command,
        claimed=statement.count,
        cwd=cwd,
        commit=_commit(said, page),
        is_partial=statement.is_partial,
    )


def _folder(command: str, said: Said, page: Page) -> str | None:
    return (
        places.folder_beside(command, re.sub(f"^{BULLET}", "", said.context))
        or folder_entered(page, said.line, command)
        or places.folder_in_row(page.cells(said.line))
        or places.folder_over(page.lead_in(said.line))
        or places.folder_over(page.heading_over(said.line))
    )


def _commit(said: Said, page: Page) -> str | None:
    return (
        places.commit_in(said.words)
        or places.commit_in_row(page.cells(said.line))
        or places.commit_in(page.lead_in(said.line))
    )


def _add(claim: Claim, claims: list[Claim], page: Page) -> None:
    """Add ``claim``, or fold it into a recent one that it repeats."""
    for index in reversed(range(len(claims))[-len(KINDS) :]):
        first = claims[index]
        if _repeats(first, claim, page):
            claims[index] = replace(
                first,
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
    if second.command:
        is_same_run = (first.command, first.cwd) == (second.command, second.cwd)
        return is_same_run and _are_one_report(first.line - 1, second.line - 1, page)
    if _is_its_output(first.line - 1, second.line - 1, page):
        return True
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
