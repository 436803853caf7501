"""Choose which claims are worth a run that nobody asked for."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from mesh.verifier.note_claims import NoteClaim, claims_in, with_command
from mesh.workspace import Workspace
from scanner.journal import records
from scanner.journal.records import Record
from scanner.notes.note import Note

URGENCY = ("contract", "reuse", "sample")
_MOST_AT_ONCE = 10
_SUSPICION = 3
"""How many times larger the sample is for a dialog that has been refuted before."""


def claims_to_queue(workspace: Workspace, note: Note, now: datetime) -> Iterator[Record]:
    """Spot-check a note that has just been written. What was there before we came is left."""
    state = workspace.state
    author = state.author(note.file, note.folder)
    if not author or _predates(note, datetime.fromisoformat(author.joined), now):
        return
    fresh = [
        filed
        for filed in claims_in(workspace, note)
        if filed.id not in state.evidence.checks and filed.id not in state.evidence.queue
    ]
    is_owed = any((c := state.contract(key)) and c.is_open for key in note.mentions)
    is_passed_on = note.is_handoff or note.is_final_message or note.address
    why = "contract" if is_owed else "reuse" if is_passed_on else "sample"
    most = sample_size(workspace, author.id) if why == "sample" else _MOST_AT_ONCE
    runnable = [filed for filed in fresh if with_command(workspace, filed).command]
    # Notes grow at the end, so the last claims are the newest.
    yield from (queued(filed, why) for filed in runnable[::-1][:most])


def sample_size(workspace: Workspace, dialog: str) -> int:
    size = workspace.settings_for(workspace.state.directory.get(dialog)).verify.sample
    return size * _SUSPICION if dialog in workspace.state.evidence.refuted_dialogs else size


def by_risk(workspace: Workspace, claims: list[NoteClaim]) -> list[NoteClaim]:
    """Order claims for ``--sample``: those naming a contract, then the never run, newest first."""
    evidence = workspace.state.evidence

    def safety(filed: NoteClaim) -> tuple[bool, ...]:
        is_owed = any((c := workspace.state.contract(key)) and c.is_open for key in filed.contracts)
        suspect = filed.dialog is not None and filed.dialog.id in evidence.refuted_dialogs
        runnable = with_command(workspace, filed).command is not None
        return not runnable, not is_owed, filed.id in evidence.checks, not suspect

    return sorted(claims, key=lambda filed: (safety(filed), -filed.written))


def queued(filed: NoteClaim, why: str) -> records.ClaimQueued:
    assert filed.dialog and filed.file
    return records.ClaimQueued(filed.id, filed.file, filed.dialog.id, why)


def _predates(note: Note, joined: datetime, now: datetime) -> bool:
    """File times come from a coarser clock than ours, and ours may have been set back."""
    since = joined if joined <= now else now - timedelta(minutes=1)
    return note.modified < since.timestamp() - 0.01
