"""Read the candidate lines of a note, each in its place on the page."""

import re
from collections.abc import Iterator

from scanner.errors import BadInput
from scanner.proofs import Claim
from verify.claims import places
from verify.claims.excerpts import excerpt
from verify.claims.lists import listed_checks
from verify.claims.markup import kinds_of_command
from verify.claims.pages import Page
from verify.claims.parts import names_before
from verify.claims.passages import Said, said_in, with_nearby_command
from verify.claims.repeats import add_claim
from verify.claims.sentences import BULLET
from verify.claims.transcripts import folder_entered, pasted_runs


def read_claims(text: str, candidates: list[int], limit: int) -> list[Claim]:
    page = Page(text)
    claims: list[Claim] = []
    for said in _all_said(page, candidates):
        if claim := _claim(said, page):
            add_claim(claim, claims, page)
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
        beside=None if cwd or not command else _names_beside(command, said, page),
    )


def _folder(command: str, said: Said, page: Page) -> str | None:
    return (
        places.folder_beside(command, re.sub(f"^{BULLET}", "", said.context))
        or folder_entered(page, said.line, command)
        or places.folder_in_row(page.cells(said.line))
        or places.folder_over(page.lead_in(said.line))
        or places.folder_over(page.heading_over(said.line))
    )


def _names_beside(command: str, said: Said, page: Page) -> str | None:
    if command.startswith("cd "):
        return None
    label = page.lead_in(said.line) or page.heading_over(said.line)
    return names_before(command, said.context, label)


def _commit(said: Said, page: Page) -> str | None:
    return (
        places.commit_in(said.words)
        or places.commit_in_row(page.cells(said.line))
        or places.commit_in(page.lead_in(said.line))
    )
