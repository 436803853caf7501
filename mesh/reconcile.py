"""Turn what is new in the catalog into journal records, under the journal's lock."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from mesh.verifier.note_facts import new_facts
from mesh.verifier.sample import claims_to_queue
from mesh.workspace import Workspace
from mesh.workspace.note_versions import came_from_git
from mesh.workspace.starts import new_starts
from scanner.contracts.terms import TERMS
from scanner.journal.from_notes import news_in
from scanner.journal.records import Record, StepTaken
from scanner.notes.catalog import Mark
from scanner.notes.note import Note


def reconcile(workspace: Workspace, now: datetime) -> bool:
    """Say whether the journal grew. With nothing new, this takes no lock."""
    catalog = workspace.catalog
    workspace.refresh()
    if catalog.reconciled(workspace.journal.size) == catalog.cursor():
        return False
    with workspace.lock():
        state, revision = workspace.state, workspace.state.revision
        since = catalog.reconciled(workspace.journal.size)
        changes = catalog.changes(since, marks=Mark.MAIL | Mark.CLAIMS)
        # What another host's notes say comes with its records, which name their authors.
        notes = [n for n in changes.notes if not n.file.startswith(f"{workspace.home.hosts}/")]
        workspace.record(*(record for note in notes for record in _news(workspace, note, now)))
        # Not just those with news: the last attempt may have been killed at this point.
        keys = {entry.id.lower() for note in notes for entry in note.entries}
        workspace.record(
            *new_starts(workspace, filter(None, map(state.contract, sorted(keys)))),
            *(seen for note in notes if note.facts for seen in new_facts(workspace, note)),
            *(
                queued
                for note in notes
                if note.claims
                for queued in claims_to_queue(workspace, note, now)
            ),
        )
        catalog.set_reconciled(changes.cursor, workspace.journal.size)
    if state.revision != revision:
        workspace.announce()
    return state.revision != revision


def _news(workspace: Workspace, note: Note, now: datetime) -> Iterator[Record]:
    for record in news_in(note, workspace.state, now):
        if isinstance(record, StepTaken) and _is_old_version(workspace, note, record):
            yield replace(record, from_git=True)
        else:
            yield record


def _is_old_version(workspace: Workspace, note: Note, step: StepTaken) -> bool:
    """Say whether Git brought back a note's earlier terms.

    Checking out a branch must not amend or approve anything.
    """
    decides = not step.values.keys().isdisjoint((*TERMS, "review"))
    return decides and step.contract.lower() in workspace.state.steps and came_from_git(note)
