"""Each package as it was when it first passed or was last acknowledged."""

from scanner.journal.records import PackageHashed, Record


class Baselines:
    extension = "gate"

    def __init__(self) -> None:
        self.by_root: dict[str, PackageHashed] = {}

    def apply(self, record: Record) -> None:
        if isinstance(record, PackageHashed):
            self.by_root[record.root] = record
