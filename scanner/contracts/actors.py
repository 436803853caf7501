"""Who may do what to a contract."""

from dataclasses import dataclass

from scanner.contracts.model import Contract, Review, Status
from scanner.dialogs.directory import Dialog, folder_is_named, party_key
from scanner.proofs import Verdict


@dataclass(frozen=True, slots=True)
class Actor:
    """Who is speaking: a dialog, or just a folder when no session has been seen there."""

    dialog: Dialog | None
    folder: str = ""
    is_person: bool = False

    @property
    def name(self) -> str:
        if self.is_person:
            return "the person"
        return self.dialog.name if self.dialog else f"a note in {self.folder}"

    def is_giver(self, contract: Contract) -> bool:
        if self.dialog and contract.asker:
            return self.is_person or self.dialog == contract.asker
        if self.dialog:
            return self.is_person or party_key(self.dialog.name) == contract.giver
        return self.is_person or folder_is_named(self.folder, contract.giver)

    def is_receiver(self, contract: Contract) -> bool:
        if self.dialog:
            return self.is_person or self.dialog in contract.receivers
        return self.is_person or folder_is_named(self.folder, contract.receiver)

    def did_the_work(self, contract: Contract) -> bool:
        return not self.is_person and self.dialog in contract.owed_by[:1]


def refusal(contract: Contract, actor: Actor, status: Status) -> str | None:
    """Say why ``actor`` may not move ``contract`` to ``status``, if it may not."""
    if status in (Status.CANCELLED, Status.EXPIRED):
        return None if actor.is_giver(contract) else f"only its giver, {contract.giver}, may"
    if actor.is_receiver(contract):
        answerers = (contract.holder, *contract.receivers[:1])
        is_bystander = not actor.is_person and actor.dialog not in answerers
        if status is Status.DECLINED and contract.holder and is_bystander:
            return f"{contract.holder.name} has taken it on"
        return None
    if status in (Status.ACCEPTED, Status.DECLINED):
        return f"only its receiver, {contract.receiver}, may"
    # Until the receiver's name matches a dialog, nobody can be shown to be a third party.
    if actor.is_giver(contract) or not (contract.receivers or contract.check):
        return None
    return f"only its parties, {contract.giver} and {contract.receiver}, may"


def review_refusal(contract: Contract, actor: Actor) -> str | None:
    """Say why ``actor`` may not approve or reopen ``contract``, if it may not."""
    if not actor.is_giver(contract):
        return f"only its giver, {contract.giver}, or the person may"
    if actor.did_the_work(contract):
        return "nobody reviews their own work, so only the person may"
    return None


def is_reviewable(contract: Contract, review: Review) -> bool:
    if contract.disputed or (contract.freed and review is Review.REOPENED):
        return True
    if review is Review.REOPENED:
        return contract.status not in (Status.OUTSTANDING, Status.ACCEPTED)
    proof = contract.current_proof
    is_unproven = proof is not None and proof.verdict is Verdict.UNVERIFIABLE
    return contract.status is Status.DELIVERED and (is_unproven or contract.held is not None)
