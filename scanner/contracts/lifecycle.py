"""Fold a contract's steps and proofs into its state, by who may say what."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import Contract, Event, Proof, Status, Step
from scanner.dialogs.directory import Dialog, Directory, folder_is_named, party_key
from scanner.proofs import Verdict

TERMS = ("receiver", "deliverable", "deadline", "check", "min_passed", "after")

_VERBS = {
    Status.ACCEPTED: "accept",
    Status.DELIVERED: "close",
    Status.CONSUMED: "close",
    Status.DECLINED: "decline",
    Status.CANCELLED: "cancel",
    Status.EXPIRED: "expire",
}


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


def fold(steps: Sequence[Step], proofs: Sequence[Proof], directory: Directory) -> Contract | None:
    """Return the contract, or nothing while no step names both of its parties."""
    opening = _opening(steps, directory)
    if opening is None:
        return None
    contract = _open(opening, directory)
    agreed = {(term, opening.values.get(term, "")) for term in TERMS}
    times = {step.id: step.written for step in steps}
    timeline: list[tuple[datetime, int, str, Step | Proof]] = [
        (step.written, _rank(step), step.id, step) for step in steps if step is not opening
    ]
    timeline += [(max(p.at, times.get(p.delivery, p.at)), 99, p.run, p) for p in proofs]
    contract = _move(contract, opening, _actor(opening, directory))
    for *_, event in sorted(timeline, key=lambda row: row[:3]):
        if isinstance(event, Proof):
            contract = _prove(contract, event)
        else:
            actor = _actor(event, directory)
            contract = _move(_amend(contract, event, actor, agreed, directory), event, actor)
    return contract


def _actor(step: Step, directory: Directory) -> Actor:
    dialog = directory.get(step.writer) or directory.owner(step.folder)
    return Actor(dialog, step.folder, step.by_person)


def _rank(step: Step) -> int:
    return tuple(Status).index(Status(step.values.get("status") or Status.OUTSTANDING))


def _opening(steps: Sequence[Step], directory: Directory) -> Step | None:
    """Choose the giver's own first statement of the terms, else the first by anyone.

    Who the giver is follows from the note that we saw first, since a file's date can be set.
    """
    whole = [step for step in steps if step.names_both_parties]
    if not whole:
        return None
    giver = min(whole, key=lambda step: (step.seen, step.written, step.id)).values["giver"]
    named = directory.named(giver)

    def precedence(step: Step) -> tuple[bool, bool, datetime, datetime, str]:
        actor = _actor(step, directory)
        own = actor.dialog == named if actor.dialog else folder_is_named(step.folder, giver)
        return not own, _rank(step) > 0, step.written if own else step.seen, step.written, step.id

    return min(
        (s for s in whole if party_key(s.values["giver"]) == party_key(giver)), key=precedence
    )


def _open(step: Step, directory: Directory) -> Contract:
    actor, values = _actor(step, directory), step.values
    asker = directory.reachable(values["giver"], actor.dialog)
    giver = asker.name if asker else party_key(values["giver"])
    if not asker and actor.dialog not in directory.answering_to(values["receiver"], actor.dialog):
        asker = actor.dialog
    opened = _stated(step, "issued_at")
    contract = Contract(step.contract, giver, "", step.file, step.line, opened, actor.dialog, asker)
    terms = {term: values.get(term, "") for term in TERMS}
    terms["deliverable"] = terms["deliverable"] or values.get("description", "")
    return _log(_with_terms(contract, terms, directory), step, actor, "opened it")


def _with_terms(contract: Contract, terms: dict[str, str], directory: Directory) -> Contract:
    changes: dict[str, Any] = {}
    for term, text in terms.items():
        if term == "deadline":
            changes[term] = parse_time(text) if text else None
        elif term == "min_passed":
            changes[term] = int(text) if text else None
        elif term == "after":
            changes[term] = tuple(text.split())
        elif term == "check":
            changes[term] = text or None
        elif term == "receiver" and text:
            sender = contract.asker or contract.opener
            named = directory.reachable(text, sender)
            owers = tuple(directory.addressees(text, sender))
            receivers = tuple(directory.answering_to(text, sender))
            holder = contract.holder if contract.holder in owers else None
            name = named.name if named else party_key(text)
            changes |= {"receiver": name, "owers": owers, "receivers": receivers, "holder": holder}
        elif text:
            changes[term] = text
    return replace(contract, **changes)


def _amend(
    contract: Contract, step: Step, actor: Actor, agreed: set[tuple[str, str]], directory: Directory
) -> Contract:
    """Apply the giver's new terms. ``agreed`` gathers them, since repeating one is no attempt."""
    terms = {term: step.values[term] for term in TERMS if term in step.values}
    amended = _with_terms(contract, terms, directory)
    changed = [term for term in terms if getattr(amended, term) != getattr(contract, term)]
    if not contract.is_open:
        return contract
    if actor.is_giver(contract):
        agreed.update(terms.items())
        if contract.status is Status.DELIVERED and not amended.check:
            amended = replace(amended, status=Status.CONSUMED, closed=step.written)
        what = ", ".join(f"{term} to {terms[term] or 'nothing'}" for term in changed)
        return _log(amended, step, actor, f"changed {what}") if changed else contract
    attempted = [term for term in changed if (term, terms[term]) not in agreed]
    # A closing note often words the deliverable its own way.
    if attempted == ["deliverable"] and _rank(step):
        attempted = []
    if party_key(step.values.get("giver") or contract.giver) != party_key(contract.giver):
        other = directory.named(step.values["giver"])
        attempted += [] if other and other == contract.asker else ["giver"]
    if not attempted:
        return contract
    what = f"tried to change its {' and '.join(attempted)}; only its giver may"
    return _log(contract, step, actor, what, refused=True)


def _move(contract: Contract, step: Step, actor: Actor) -> Contract:
    status = Status(step.values.get("status") or Status.OUTSTANDING)
    is_done = status in (Status.DELIVERED, Status.CONSUMED)
    if status is Status.OUTSTANDING or not contract.can_become(status):
        return contract
    if why := refusal(contract, actor, status):
        return _log(contract, step, actor, f"tried to {_VERBS[status]} it; {why}", refused=True)
    holder = actor.dialog if actor.dialog in contract.owers else contract.holder
    what = f"{status} it"
    if status is Status.ACCEPTED:
        if contract.status is not Status.OUTSTANDING:
            return contract
        moved = replace(contract, status=status, holder=holder)
    elif is_done and contract.check:
        moved = replace(contract, status=Status.DELIVERED, holder=holder, delivery=step.id)
        what = "delivered it" if status is Status.DELIVERED else "wrote `consumed`"
        what += "; it closes when the check passes"
    elif is_done:
        closed = _stated(step, "consumed_at")
        moved = replace(contract, status=Status.CONSUMED, holder=holder, closed=closed)
        what = "closed it as done"
    else:
        moved = replace(contract, status=status, closed=step.written)
    reason = step.values.get("reason")
    return _log(moved, step, actor, f"{what}: {reason}" if reason else what)


def _prove(contract: Contract, proof: Proof) -> Contract:
    proved = replace(contract, proof=proof)
    if contract.status is not Status.DELIVERED or proved.current_proof is None:
        return contract
    owing = contract.owed_by or contract.receivers
    if owing and proof.origin != owing[0].host:
        return contract
    if proof.verdict is Verdict.VERIFIED:
        proved = replace(proved, status=Status.CONSUMED, closed=proof.at)
    elif proof.verdict is Verdict.REFUTED:
        proved = replace(proved, status=Status.OUTSTANDING)
    what = f"found the check {proof.verdict}" + (f": {proof.reason}" if proof.reason else "")
    event = Event(f"{proof.delivery}.{proof.run}", proof.at, "the verifier", what)
    return replace(proved, history=(*contract.history, event))


def _stated(step: Step, key: str) -> datetime:
    return parse_time(step.values[key]) if step.values.get(key) else step.written


def _log(
    contract: Contract, step: Step, actor: Actor, what: str, *, refused: bool = False
) -> Contract:
    dialog = actor.dialog.id if actor.dialog and not actor.is_person else None
    event = Event(step.id, step.written, actor.name, what, step.file, refused, dialog)
    return replace(contract, history=(*contract.history, event))
