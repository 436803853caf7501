"""Boost each note that a search has found by its tier."""

from dataclasses import dataclass
from datetime import datetime

from mesh.extensions.tiers.credit import settle_nearby
from mesh.extensions.tiers.standing import Standing, standing_of
from mesh.extensions.tiers.start import Start, start_of
from mesh.extensions.tiers.state import Outcomes
from mesh.workspace import Workspace, now
from scanner.dialogs.directory import Dialog
from scanner.journal.state import State
from scanner.notes.note import Note


@dataclass(frozen=True, slots=True)
class Tiers:
    state: State
    now: datetime

    def standing(self, file: str, start: Start) -> Standing:
        uses, last_use = self.state.deliveries.recalled.get(file, (0, None))
        outcomes = self.state.extensions.folded(Outcomes).of_note.get(file, ())
        return standing_of(start, uses, last_use, outcomes, self.now)

    def boost(self, note: Note) -> float:
        return self.standing(note.file, start_of(note)).boost

    def explain(self, note: Note) -> dict[str, str]:
        return {"tier": str(self.standing(note.file, start_of(note)).tier)}


def ranker(workspace: Workspace, dialog: Dialog | None) -> Tiers:
    settle_nearby(workspace, dialog)
    return Tiers(workspace.state, now())
