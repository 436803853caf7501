"""The tiers of a catalog's notes, as a search sees them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from mesh.extensions.tiers.standing import Outcome, Standing, standing_of
from mesh.extensions.tiers.start import Start, start_of
from scanner.journal.deliveries import Deliveries
from scanner.notes.catalog import Catalog


@dataclass(frozen=True, eq=False)
class Boosts(Mapping[str, float]):
    """Worked out for the few notes that a search asks about, however many there are."""

    catalog: Catalog
    deliveries: Deliveries
    now: datetime

    def standing(self, file: str, start: Start | None = None) -> Standing:
        if start is None:
            if (note := self.catalog.note(file)) is None:
                raise KeyError(file)
            start = start_of(note)
        uses, last_use = self.deliveries.recalled.get(file, (0, None))
        outcomes = [Outcome(*outcome) for outcome in self.deliveries.outcomes.get(file, ())]
        return standing_of(start, uses, last_use, outcomes, self.now)

    def __getitem__(self, file: str) -> float:
        return self.standing(file).boost

    def __iter__(self) -> Iterator[str]:
        return (note.file for note in self.catalog.changes(None).notes)

    def __len__(self) -> int:
        return self.catalog.count()
