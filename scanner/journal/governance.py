"""What the journal knows of layers, session gates and proposed memories."""

from scanner.journal import records


class Governance:
    def __init__(self) -> None:
        self.grants: dict[str, records.Grant] = {}
        """By file, oldest first."""
        self.withdrawn: set[str] = set()
        self.beliefs: list[records.BeliefDrifted] = []
        self.packages: dict[str, records.PackageHashed] = {}
        self.pending: dict[str, records.MemoryProposed] = {}
        self.decided: dict[str, records.MemoryProposed] = {}

    def grant(self, record: records.Grant) -> None:
        self.grants.pop(record.file, None)
        self.grants[record.file] = record
        self.withdrawn.discard(record.file)

    def withdraw(self, record: records.GrantWithdrawn) -> None:
        self.grants.pop(record.file, None)
        self.withdrawn.add(record.file)

    def add_belief(self, record: records.BeliefDrifted) -> None:
        self.beliefs.append(record)

    def set_package(self, record: records.PackageHashed) -> None:
        self.packages[record.root] = record

    def propose(self, record: records.MemoryProposed) -> None:
        self.decided.pop(record.candidate, None)
        self.pending.pop(record.candidate, None)
        self.pending[record.candidate] = record

    def decide(self, record: records.MemoryDecided) -> None:
        if proposal := self.pending.pop(record.candidate, None):
            self.decided[record.candidate] = proposal
