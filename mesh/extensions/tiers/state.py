"""The outcomes that have been counted, folded from the journal."""

from mesh.extensions.tiers.standing import Outcome
from scanner.journal.records import OutcomeCounted, Record


class Outcomes:
    extension = "tiers"

    def __init__(self) -> None:
        self.of_note: dict[str, list[Outcome]] = {}
        self.counted: set[str] = set()
        """The contracts and claims whose outcome has been counted."""
        self.looked: tuple[str | None, int] | None = None
        """The dialog and the journal's revision at which this process last looked for more."""

    def apply(self, record: Record) -> None:
        # Two processes may have seen an outcome at once.
        if isinstance(record, OutcomeCounted) and record.subject not in self.counted:
            self.counted.add(record.subject)
            for file, share in record.notes.items():
                outcome = Outcome(share.impact, share.uses, record.at)
                self.of_note.setdefault(file, []).append(outcome)
