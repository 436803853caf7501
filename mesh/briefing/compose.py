"""Fit notices into a briefing, most urgent first, each note with the verdicts on its claims."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from mesh.briefing.budget import CLOSING, OPENING, cut_to, room_for_notices, size_of
from mesh.briefing.notices import Notice, Rank
from mesh.verifier.claim_status import distrust, standing
from mesh.verifier.note_claims import NoteClaim, claims_in
from mesh.verifier.note_facts import false_facts
from mesh.verifier.sample import queued
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.journal.records import Record
from scanner.proofs import Judgement, Verdict
from scanner.text.quote import inert, quoted

_VERDICTS_PER_NOTE = 4
_WORST_FIRST = (Verdict.REFUTED, Verdict.STALE, Verdict.UNVERIFIABLE, Verdict.UNVERIFIED)


@dataclass(slots=True)
class Briefing:
    text: str = ""
    told: list[Notice] = field(default_factory=list)
    shown: dict[str, str] = field(default_factory=dict)
    """The keys and versions to journal once the client has taken the text."""
    to_queue: list[Record] = field(default_factory=list)
    """Runs for the claims that it passes on unproven."""


def compose(workspace: Workspace, notices: Sequence[Notice], budget: int, trees: Trees) -> Briefing:
    room = room_for_notices(budget)
    briefing, lines = Briefing(), []
    ordered = sorted(notices, key=lambda notice: notice.rank)
    for notice in ordered:
        verdicts = verdicts_on(workspace, notice.file, trees) if notice.file else Briefing()
        text = f"- {notice.text}{verdicts.text}"
        if size_of(text) >= room:
            if any(told.rank is not Rank.INTRODUCTION for told in briefing.told) or room < 150:
                break
            text = cut_to(text, room - 1)
        room -= size_of(text) + 1
        lines.append(text)
        briefing.told.append(notice)
        briefing.shown |= {notice.key: notice.version, **verdicts.shown}
        briefing.to_queue += verdicts.to_queue
    if rest := sum(notice.rank is not Rank.RECALLED for notice in ordered[len(lines) :]):
        lines.append(f"{rest} more: `mesh inbox`")
    briefing.text = "\n".join([OPENING, *lines, CLOSING]) if lines else ""
    return briefing


def _is_worth_running(workspace: Workspace, claim: NoteClaim, judgement: Judgement) -> bool:
    """Say whether a claim that is about to be shown lacks a run that we may make."""
    is_stale = judgement.verdict is Verdict.STALE and not judgement.has_regressed
    if not (is_stale or judgement.verdict is Verdict.UNVERIFIED) or not claim.claim.command:
        return False
    author = claim.dialog
    return author is not None and not author.host and not distrust(workspace, author.project)


def verdicts_on(workspace: Workspace, file: str, trees: Trees) -> Briefing:
    """Return one line for each claim of a note, the worst first."""
    note, result = workspace.note_in_full(file), Briefing()
    judged = (
        [(f, standing(workspace, f, trees)) for f in claims_in(workspace, note)] if note else []
    )
    judged.sort(key=lambda pair: (*_WORST_FIRST, Verdict.VERIFIED).index(pair[1].verdict))
    for filed, judgement in judged[:_VERDICTS_PER_NOTE]:
        reason = f" ({inert(judgement.reason, 200)})" if judgement.reason else ""
        claim = f"{filed.id} {quoted(filed.claim.text, 100)}"
        result.text += f"\n  verdict: {judgement.verdict}{reason} on {claim}"
        if _is_worth_running(workspace, filed, judgement):
            result.to_queue.append(queued(filed, "reuse"))
    if len(judged) > _VERDICTS_PER_NOTE:
        result.text += f"\n  {len(judged) - _VERDICTS_PER_NOTE} more claims: `mesh claims FILE`"
    for false in false_facts(workspace, note) if note else ():
        reason = inert(false.judgement.reason or "", 200)
        result.text += f"\n  verdict: refuted ({reason}) on {quoted(false.fact.text, 100)}"
    result.shown = {f"claim:{filed.id}": "" for filed, _ in judged[:50]}
    return result
