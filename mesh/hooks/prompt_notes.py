"""Give a prompt the notes that bear on it, and a note that is read its verdicts."""

import os
from collections.abc import Iterator
from datetime import datetime

from mesh.briefing.notices import Notice, Rank
from mesh.events import Event, Prompted, Tool, ToolFinished
from mesh.extensions.layers.inject import layer_remark
from mesh.extensions.common.stores import is_in_a_store
from mesh.hook_context import HookContext
from mesh.search.branch_remark import branch_remark
from mesh.extensions.tiers.credit import settle_outcomes
from mesh.verifier.claim_status import standing
from mesh.verifier.note_claims import claims_in
from scanner.contracts.deadlines import describe_span
from scanner.hashing import short_hash
from scanner.notes.note import Note
from scanner.proofs import Verdict
from scanner.text.quote import inert, quoted


def count_outcomes(hook: HookContext, _: Event) -> None:
    state = hook.workspace.state
    if hook.session.settled != state.revision:
        settle_outcomes(hook.workspace, state.contracts_near(hook.dialog))
        hook.session.settled = state.revision


def recall_notes(hook: HookContext, event: Prompted) -> Iterator[Notice]:
    from mesh.search.find_notes import find_notes

    workspace, settings = hook.workspace, hook.settings.recall
    if not (event.is_typed and settings.enabled):
        return
    hook.found = find_notes(workspace, hook.dialog, event.text, settings.notes, for_prompt=True)
    for hit in hook.found.hits:
        note = workspace.catalog.note(hit.file) if hit.inject else None
        # Approved memories are told by role and variant, by their own handler.
        if not note or _came_as_mail(hook, note) or is_in_a_store(workspace, hook.dialog, hit.file):
            continue
        author = workspace.author_name(hit.file, hit.folder) or "no dialog"
        age = describe_span(hook.now - datetime.fromtimestamp(hit.modified, hook.now.tzinfo))
        text = (
            f"Recalled {inert(hit.file)} ({inert(author)}, {age} old): {quoted(hit.passage, 600)}"
        )
        text += layer_remark(hook, hit.file)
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
    """A contract's or message's own note says nothing that its notice didn't."""
    if note.entries and note.name.startswith("contract_cnt_"):
        return True
    message = hook.workspace.state.messages.get(note.file)
    keys = [f"handoff:{note.file}", f"message:{message.id if message else ''}"]
    told = {notice.key for notice in hook.told}
    return any(
        key in heard for key in keys for heard in (told, hook.context.shown, hook.mailbox.old_news)
    )
