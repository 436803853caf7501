"""What the extensions add to the scores of a search."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from mesh.registry import EXTENSIONS
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.notes.catalog import Catalog
from scanner.notes.note import Note


class Ranker(Protocol):
    def boost(self, note: Note) -> float: ...

    def explain(self, note: Note) -> dict[str, str]: ...


@dataclass(frozen=True, eq=False)
class Boosts(Mapping[str, float]):
    """Each note's boost, worked out when a search asks. One that finds nothing loads no ranker."""

    workspace: Workspace
    catalog: Catalog
    dialog: Dialog | None

    @cached_property
    def _rankers(self) -> list[Ranker]:
        modules = [extension.load("ranking") for extension in EXTENSIONS if extension.ranks]
        return [module.ranker(self.workspace, self.dialog) for module in modules]

    def explain(self, file: str) -> dict[str, str]:
        """Return the reasons for a note's boost, or none if it has been deleted."""
        reasons: dict[str, str] = {}
        if note := self.catalog.note(file):
            for ranker in self._rankers:
                reasons |= ranker.explain(note)
        return reasons

    def __getitem__(self, file: str) -> float:
        note = self.catalog.note(file)
        if note is None:
            raise KeyError(file)
        return sum(ranker.boost(note) for ranker in self._rankers)

    def __iter__(self) -> Iterator[str]:
        return (note.file for note in self.catalog.changes(None).notes)

    def __len__(self) -> int:
        return self.catalog.count()
