"""What the journal knows about the workers that we start."""

from scanner.dialogs.directory import Dialog, party_key
from scanner.journal.records import Worker, WorkerChanged, WorkerState


class Workers:
    def __init__(self) -> None:
        self.all: dict[str, Worker] = {}
        """By the name that each was asked by."""
        self.retired: set[str] = set()
        """The checkouts that we have removed."""

    def named(self, name: str) -> Worker | None:
        return self.all.get(party_key(name))

    def of(self, dialog: Dialog) -> Worker | None:
        worker = self.named(dialog.name)
        return worker if worker and worker.checkout == dialog.checkout else None

    def apply(self, record: WorkerChanged) -> None:
        worker = record.worker
        self.all[party_key(worker.name)] = worker
        if worker.state is WorkerState.RETIRED and worker.branch:
            self.retired.add(worker.checkout)
        else:
            self.retired.discard(worker.checkout)
