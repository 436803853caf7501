"""Judge the facts that a note states, by today's repository and the one that we saw it in."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mesh.workspace import Workspace
from mesh.workspace.note_versions import came_from_git
from scanner.hashing import short_hash
from scanner.journal.records import FactSeen
from scanner.notes.note import Note
from scanner.proofs import Fact, Judgement, Verdict

if TYPE_CHECKING:
    from verify.facts.check_facts import Repository

_FRESH_SECONDS = 60
"""A note that we first see later than this may have been true when it was written."""


@dataclass(frozen=True, slots=True)
class JudgedFact:
    file: str
    fact: Fact
    judgement: Judgement


def repository_at(workspace: Workspace, checkout: str) -> "Repository":
    from verify.facts.check_facts import Repository

    projects = {dialog.project for dialog in workspace.dialogs if not dialog.host}
    others = [Path(project) for project in sorted(projects - {checkout})]
    scratch = workspace.home.cache / "shadows"
    return Repository(Path(checkout), os.environ, scratch, workspace.not_in_tree(checkout), others)


def new_facts(workspace: Workspace, note: Note) -> Iterator[FactSeen]:
    """Look at the repository while the note is fresh."""
    author = workspace.state.author(note.file, note.folder)
    known = workspace.state.evidence.facts
    unseen = [fact for fact in note.facts if _id(note, fact) not in known]
    if unseen and author and not author.host:
        repository = repository_at(workspace, author.checkout) if _is_fresh(note) else None
        for fact in unseen:
            yield _first_sight(note, fact, repository)


def false_facts(workspace: Workspace, note: Note) -> list[JudgedFact]:
    """Return the facts that were false when they were written, and still are."""
    author = workspace.state.author(note.file, note.folder) if note.facts else None
    if author is None or author.host:
        return []
    suspects = [fact for fact in note.facts if _may_have_been_false(workspace, note, fact)]
    judged = judge_facts(workspace, note, suspects, author.checkout)
    return [one for one in judged if one.judgement.verdict is Verdict.REFUTED]


def _may_have_been_false(workspace: Workspace, note: Note, fact: Fact) -> bool:
    if seen := workspace.state.evidence.facts.get(_id(note, fact)):
        return seen.was_false
    # Nobody has looked yet, as when the note was only skimmed.
    return _is_fresh(note)


def judge_facts(
    workspace: Workspace, note: Note, facts: Sequence[Fact], checkout: str
) -> Iterator[JudgedFact]:
    if not facts:
        return
    from verify.facts.check_facts import check_fact

    repository = repository_at(workspace, checkout)
    for fact in facts:
        seen = workspace.state.evidence.facts.get(_id(note, fact))
        seen = seen or _first_sight(note, fact, repository if _is_fresh(note) else None)
        now = check_fact(fact, repository, seen.head, note.modified)
        if now.verdict in (Verdict.REFUTED, Verdict.STALE):
            now = Judgement(Verdict.REFUTED if seen.was_false else Verdict.STALE, now.reason)
        yield JudgedFact(note.file, fact, now)


def _first_sight(note: Note, fact: Fact, repository: "Repository | None") -> FactSeen:
    if repository is None:
        return FactSeen(_id(note, fact))
    from verify.facts.check_facts import check_fact

    verdict = check_fact(fact, repository, None, note.modified).verdict
    return FactSeen(_id(note, fact), repository.commit("HEAD"), verdict is Verdict.REFUTED)


def _is_fresh(note: Note) -> bool:
    return abs(time.time() - note.modified) < _FRESH_SECONDS and not came_from_git(note)


def _id(note: Note, fact: Fact) -> str:
    return short_hash(note.file, fact.text, fact.kind, fact.subject, length=12)
