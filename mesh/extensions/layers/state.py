"""What layers keep: the grants in the journal, and a session's count of turns."""

from msgspec import Struct

from mesh.runtime.sessions import Session
from mesh.workspace import Workspace
from scanner.journal.records import BeliefDrifted, Grant, GrantWithdrawn, Record


class Layers:
    extension = "layers"

    def __init__(self) -> None:
        self.grants: dict[str, Grant] = {}
        """By file, oldest first."""
        self.withdrawn: set[str] = set()
        self.beliefs: list[BeliefDrifted] = []

    def apply(self, record: Record) -> None:
        if isinstance(record, Grant):
            self.grants.pop(record.file, None)
            self.grants[record.file] = record
            self.withdrawn.discard(record.file)
        elif isinstance(record, GrantWithdrawn):
            self.grants.pop(record.file, None)
            self.withdrawn.add(record.file)
        elif isinstance(record, BeliefDrifted):
            self.beliefs.append(record)


class Reminders(Struct):
    turns: int = 0
    clashes: list[tuple[str, str, str]] = []
    """What a summary got wrong: the file, its sentence, and the summary's."""


def layers_in(workspace: Workspace) -> Layers:
    return workspace.state.extensions.folded(Layers)


def reminders_of(session: Session) -> Reminders:
    return session.state_of("layers", Reminders())
