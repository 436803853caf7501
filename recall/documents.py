"""A note as the index holds it: chunks, their terms, and its ties to older and newer notes."""

import os
import re
import unicodedata
from dataclasses import dataclass

from recall.chunks import Chunk, chunks_of
from recall.terms import terms_of
from scanner.notes.note import Note
from scanner.text.utf8 import as_utf8

_RETIRED = frozenset({"archived", "superseded", "deprecated", "obsolete"})
_NOBODY = frozenset({"", "null", "none", "~", "false", "no", "-", "n/a"})


@dataclass(frozen=True, slots=True)
class Document:
    note: Note
    chunks: list[Chunk]
    terms: str
    """A line for the file's name and tags, then one for each chunk. Spaces surround each term."""
    names: frozenset[str]
    """What another note may call this one."""
    supersedes: frozenset[str]
    superseded_by: frozenset[str]
    retired: bool


def is_recallable(note: Note) -> bool:
    # The client already puts MEMORY.md into every session.
    return bool(note.digest) and note.name.lower() != "memory.md" and not note.is_final_message


def document_of(note: Note, body: str) -> Document:
    title = next(iter(_values(note, "title", "name")), "")
    summary = "\n".join(_values(note, "description", "summary", "deliverable"))
    chunks = chunks_of(title, summary, unicodedata.normalize("NFC", body))
    labels = " ".join([note.name[:-3], *_values(note, "tags", "triggers", "date", "created")])
    lines = [terms_of(text) for text in (labels, *(chunk.text for chunk in chunks))]
    superseded_by = _names(_values(note, "superseded_by", "superseded-by"))
    states = {state.lower() for state in _values(note, "lifecycle", "status")}
    folders = os.path.relpath(note.file, note.folder).lower().split(os.sep)[:-1]
    return Document(
        note=note,
        chunks=chunks,
        terms="\n".join(f" {'  '.join(terms)} " for terms in lines),
        names=_names([note.name, *_values(note, "id", "name")]),
        supersedes=_names(_values(note, "supersedes")),
        superseded_by=superseded_by,
        retired=bool(superseded_by or states & _RETIRED or "archive" in folders),
    )


def _values(note: Note, *keys: str) -> list[str]:
    values = (note.fields.get(key) for key in keys)
    return [_plain(text) for value in values for text in _strings(value) if text.strip()]


def _strings(value: object) -> list[str]:
    # YAML reads the wiki link [[old-note]] as a list in a list.
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _plain(text: str) -> str:
    return unicodedata.normalize("NFC", as_utf8(text)).strip()


def _names(values: list[str]) -> frozenset[str]:
    """Reduce ``Old.md``, ``notes/old.md`` and ``[[old]]`` to ``old``."""
    parts = (part for value in values for part in re.split(r",\s*", _plain(value).lower()))
    names = {os.path.basename(part.strip("[]` ")).removesuffix(".md") for part in parts}
    return frozenset(names - _NOBODY)
