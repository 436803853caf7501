"""Who a report is for. The person sees everything, and an agent only its own group."""

from dataclasses import dataclass

from scanner.dialogs.directory import Dialog


@dataclass(frozen=True, slots=True)
class Viewer:
    group: str | None = None
    is_person: bool = False

    def sees(self, owner: Dialog | None) -> bool:
        """Say whether it may see what belongs to ``owner``. What is nobody's is in no group."""
        return self.is_person or self.group == (owner.group if owner else None)


PERSON = Viewer(is_person=True)
