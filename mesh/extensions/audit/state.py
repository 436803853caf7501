"""What the audit keeps: the plans that sessions made, and a session's latest audit."""

from msgspec import Struct

from scanner.journal.records import PlanSeen, Record


class Plans:
    extension = "audit"

    def __init__(self) -> None:
        self.projects: dict[str, str] = {}
        """The project of each plan file that a session was seen making."""

    def apply(self, record: Record) -> None:
        if isinstance(record, PlanSeen):
            self.projects[record.file] = record.project


class LatestAudit(Struct):
    key: str = ""
    is_awaited: bool = False
