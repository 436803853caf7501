"""Give a prompt the notes that bear on it, and a note that is read its verdicts."""

import os
from collections.abc import Iterator
from datetime import datetime

from mesh.briefing.notices import Notice, Rank
from mesh.embedder import extra
from mesh.embedder.run_files import read_report
from mesh.events import Event, Prompted, Tool, ToolFinished
from mesh.hook_context import HookContext
from mesh.search.branch_remark import branch_remark
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from mesh.workspace.verified_notes import verified_notes
from scanner.contracts.deadlines import describe_span
from scanner.hashing import short_hash
from scanner.journal.records import Notified
from scanner.notes.note import Note
from scanner.proofs import Verdict
from scanner.text.quote import inert, quoted

_EXTRA = "recall-extra"


def note_verified(hook: HookContext, _: Event) -> None:
    """Fill in ``hook.verified``, so that a prompt opens only the notes checked since the last."""
    state, session = hook.workspace.state, hook.session
    hook.verified = verified_notes(state, hook.dialog.project, session.verdicts_seen)
    session.verdicts_seen = state.evidence.verdict_count


def mention_missing_extra(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Tell whoever had the model, once, how to get it back."""
    workspace = hook.workspace
    if extra.why_no_model(hook.settings.recall) != extra.MISSING:
        return
    was_told = (_EXTRA, "") in workspace.state.deliveries.notified
    had_model = bool(read_report(workspace.home).model)
    if had_model and not was_told:
        workspace.record_or_hold(Notified(_EXTRA, ""))
        text = f"Recall now goes by words, because {extra.MISSING}. {extra.HOW_TO_INSTALL}"
        yield Notice(_EXTRA, "", Rank.INTRODUCTION, text, for_person=text)


def recall_notes(hook: HookContext, event: Prompted) -> Iterator[Notice]:
    from mesh.search.find_notes import find_notes

    workspace, settings = hook.workspace, hook.settings.recall
    if not (event.is_typed and settings.enabled):
        return
    hook.found = find_notes(workspace, hook.dialog, event.text, settings.notes, for_prompt=True)
    for hit in hook.found.hits:
        note = workspace.catalog.note(hit.file) if hit.inject else None
        if not note or _came_as_mail(hook, note):
            continue
        author = workspace.author_name(hit.file, hit.folder) or "no dialog"
        age = describe_span(hook.now - datetime.fromtimestamp(hit.modified, hook.now.tzinfo))
        text = (
            f"Recalled {inert(hit.file)} ({inert(author)}, {age} old): {quoted(hit.passage, 600)}"
        )
        text += branch_remark(workspace, hit.file, hook.dialog)
        yield Notice(f"note:{hit.file}", note.digest[:8], Rank.RECALLED, text, file=hit.file)


def warn_of_read_claims(hook: HookContext, event: ToolFinished) -> Iterator[Notice]:
    was_read = event.call.tool is Tool.READ and event.result.succeeded
    for path in event.call.files if was_read else ():
        is_markdown = path.lower().endswith(".md")
        note = hook.workspace.note_in_full(os.path.realpath(path)) if is_markdown else None
        if not note or not note.claims:
            continue
        claims = claims_in(hook.workspace, note)
        verdicts = [standing(hook.workspace, claim, hook.trees).verdict for claim in claims]
        if set(verdicts) != {Verdict.VERIFIED}:
            text = f"{inert(note.file)} makes claims that no run on today's files backs:"
            version = short_hash(note.digest, verdicts)
            yield Notice(f"read:{note.file}", version, Rank.REFUTED, text, file=note.file)


def _came_as_mail(hook: HookContext, note: Note) -> bool:
    """Say whether the session has had this note as a contract, message or handoff.

    A contract's or message's own note says nothing that its notice didn't.
    """
    if note.entries and note.name.startswith("contract_cnt_"):
        return True
    message = hook.workspace.state.messages.get(note.file)
    keys = [f"handoff:{note.file}", f"message:{message.id if message else ''}"]
    told = {notice.key for notice in hook.told}
    return any(
        key in heard for key in keys for heard in (told, hook.context.shown, hook.mailbox.old_news)
    )
