"""A candidate: a draft that waits for the person, as the journal holds it."""

from dataclasses import asdict, dataclass

import msgspec

from mesh.extensions.memory.drafts import Draft
from mesh.extensions.memory.state import proposals_in
from mesh.workspace import Workspace
from scanner.dialogs.viewer import Viewer
from scanner.journal.records import MemoryDecided, MemoryProposed


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    draft: Draft
    project: str
    checkout: str
    scope: str = "workspace"
    session: str | None = None
    round: int = 0
    """Candidates proposed between the same two prompts are one question to the person."""
    number: int = 1
    """Its place in that question."""
    updates: str | None = None
    replaces: tuple[str, ...] = ()
    resembles: str | None = None
    refused: str | None = None

    @property
    def type(self) -> str:
        return self.draft.type

    @property
    def text(self) -> str:
        return self.draft.text

    def to_json(self) -> dict[str, str | None]:
        keys = ("id", "type", "text", "refused", "scope", "project", "updates", "resembles")
        return {key: getattr(self, key) for key in keys}


def pending(workspace: Workspace, project: str | None = None) -> list[Candidate]:
    waiting = proposals_in(workspace).pending.values()
    return [_candidate(record) for record in waiting if project in (None, record.project)]


def pending_for(workspace: Workspace, viewer: Viewer) -> list[Candidate]:
    """Return the waiting candidates of every project that ``viewer`` may see."""
    directory = workspace.state.directory
    return [one for one in pending(workspace) if viewer.sees(directory.at(one.project))]


def decided_texts(workspace: Workspace, project: str, scope: str) -> set[str]:
    """Return, case-folded, the texts that were approved or rejected for that store."""
    return {
        str(record.draft["text"]).casefold()
        for record in proposals_in(workspace).decided.values()
        if (record.project, record.scope) == (project, scope)
    }


def proposal(candidate: Candidate) -> MemoryProposed:
    fields = asdict(candidate)
    return MemoryProposed(candidate=fields.pop("id"), status="pending", **fields)


def decision(candidate: Candidate, status: str) -> MemoryDecided:
    return MemoryDecided(candidate.id, status)


def _candidate(record: MemoryProposed) -> Candidate:
    return msgspec.convert(msgspec.structs.asdict(record) | {"id": record.candidate}, Candidate)
