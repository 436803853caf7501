"""What approved memory keeps: the candidates in the journal, and a session's open question."""

from enum import StrEnum

from msgspec import Struct

from mesh.runtime.sessions import Session
from mesh.workspace import Workspace
from scanner.journal.records import MemoryDecided, MemoryProposed, Record


class Proposals:
    extension = "memory"

    def __init__(self) -> None:
        self.pending: dict[str, MemoryProposed] = {}
        self.decided: dict[str, MemoryProposed] = {}

    def apply(self, record: Record) -> None:
        if isinstance(record, MemoryProposed):
            self.decided.pop(record.candidate, None)
            self.pending.pop(record.candidate, None)
            self.pending[record.candidate] = record
        elif isinstance(record, MemoryDecided) and record.candidate in self.pending:
            self.decided[record.candidate] = self.pending.pop(record.candidate)


class Question(StrEnum):
    """What the last turn ended on, as far as approving memories goes."""

    OURS = "ours"
    OPEN = "open"
    """It is still running, so the next prompt may have been typed before the candidates showed."""
    OTHER = "other"
    LETTERS = "letters"
    """A choice between A and B of the agent's own."""


class Approval(Struct):
    question: Question | None = None
    scheduled: list[str] = []
    previewed: str = ""
    round: int = 0


def proposals_in(workspace: Workspace) -> Proposals:
    return workspace.state.extensions.folded(Proposals)


def approval_of(session: Session) -> Approval:
    """Return where approving stands. A turn that ended before any candidate didn't ask about it."""
    initial = Approval(question=Question.OTHER if session.has_stopped else None)
    return session.state_of("memory", initial)
