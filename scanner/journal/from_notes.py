"""What a note tells the journal that the journal doesn't know yet."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from scanner.contracts.parse import Entry
from scanner.contracts.terms import TERMS
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.journal.records import Record
from scanner.journal.state import State
from scanner.notes.note import Note, read_body

_MESSAGE_CHARACTERS = 1200
_INSTANT = timedelta(microseconds=1)


def news_in(note: Note, state: State, now: datetime) -> Iterator[Record]:
    """Yield nothing for a note that the journal has taken in, so a rebuilt cache adds nothing."""
    written = datetime.fromtimestamp(min(max(note.modified, 0), now.timestamp()), UTC)
    for entry in note.entries:
        if step := _step(note, entry, state, written, now):
            yield step
    if message := _message(note, state, written):
        yield message


def _message(note: Note, state: State, written: datetime) -> Record | None:
    if not note.address:
        return None
    # Without frontmatter, an empty file is one that is still being written.
    summary = note.fields and (note.fields.get("description") or note.name)
    text = (read_body(note) or str(summary or ""))[:_MESSAGE_CHARACTERS]
    known, name = state.messages.get(note.file), _message_id(note, text, state)
    original = state.messages.get(state.message_files.get(name, ""))
    is_known = known and (known.text, known.address) == (text, note.address)
    is_copy = original and original is not known and original.id == name
    if not text or is_known or (original and is_copy and os.path.exists(original.file)):
        return None
    return records.MessageSent(name, note.file, note.folder, note.address, text, written)


def _message_id(note: Note, text: str, state: State) -> str:
    """Return a message's id.

    A committed message is in every worktree, and moves with its project, but is one message.
    """
    directory = state.directory
    owner = directory.owner(note.folder)
    main = owner and directory.at(owner.project)
    if owner and main and note.folder not in owner.memory:
        return f"msg_{short_hash(main.id, os.path.relpath(note.file, owner.checkout), text)}"
    return f"msg_{short_hash(note.file)}"


def _values_meant(note: Note, entry: Entry, before: dict[str, str]) -> dict[str, str]:
    """Return the entry's values, with an empty one for each term that it has dropped."""
    values = dict(entry.values)
    # A line that can't be read any more, or a record cut down to close it, removes no term.
    if not note.problems and "giver" in values and values.get("status", "") in ("", "outstanding"):
        values = {term: "" for term in TERMS if before.get(term)} | values
    if before.get("unread"):
        values.setdefault("unread", "")
    return values


def _step(
    note: Note, entry: Entry, state: State, written: datetime, now: datetime
) -> Record | None:
    """Record only what changed, so that an editor answers for its own words and no others."""
    key = entry.id.lower()
    before = state.said_in(note.file, key)
    values = _values_meant(note, entry, before)
    changed = {name: value for name, value in values.items() if before.get(name, "") != value}
    changed |= {name: "" for name in TERMS if values.get(name) == "" and name not in before}
    if changed.keys() <= {"description"}:
        return None
    if state.contract(key) is None:
        changed = values
    steps = state.steps.get(key, [])
    # A later version of a file comes later, and so does any step after the clock was set back.
    floor = [step.written for step in steps if step.file == note.file or step.seen > now]
    written = max([written, *(moment + _INSTANT for moment in floor)])
    return records.StepTaken(
        id=short_hash(note.file, key, changed, written, length=16),
        contract=entry.id,
        file=note.file,
        folder=note.folder,
        line=entry.line,
        digest=note.digest,
        written=written,
        values=changed,
        judged_by_runs=True,
    )
