"""Fold a contract's steps and proofs into its state, by who may say what."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from scanner.contracts.actors import Actor, is_reviewable, refusal, review_refusal
from scanner.contracts.deadlines import parse_time
from scanner.contracts.model import Contract, Event, Freeing, Proof, Review, Status, Step, Work
from scanner.contracts.terms import PROOF_TERMS, TERMS, with_terms
from scanner.dialogs.directory import Directory, folder_is_named, party_key
from scanner.proofs import Strength, Verdict
from scanner.text.lists import some

_MOST_DEEDS = 5
_VERBS = {
    Status.ACCEPTED: "accept",
    Status.DELIVERED: "close",
    Status.CONSUMED: "close",
    Status.DECLINED: "decline",
    Status.CANCELLED: "cancel",
    Status.EXPIRED: "expire",
}


def fold(
    steps: Sequence[Step],
    ours: Sequence[Proof | Freeing],
    work: Mapping[str, Work],
    directory: Directory,
) -> Contract | None:
    """Return the contract, or nothing while no step names both of its parties.

    ``work`` is what was delivered, by the id of the step that said "done".
    """
    opening = _opening(steps, directory)
    if opening is None:
        return None
    contract = _open(opening, directory)
    agreed = {(term, opening.values.get(term, "")) for term in TERMS}
    times = {step.id: step.written for step in steps}
    timeline: list[tuple[datetime, int, str, Step | Proof | Freeing]] = [
        (step.written, _rank(step), step.id, step) for step in steps if step is not opening
    ]
    proofs = [one for one in ours if isinstance(one, Proof)]
    timeline += [(max(p.at, times.get(p.delivery, p.at)), 99, p.run, p) for p in proofs]
    timeline += [(one.at, 99, "", one) for one in ours if isinstance(one, Freeing)]
    contract = _move(contract, opening, _actor(opening, directory), work)
    for *_, event in sorted(timeline, key=lambda row: row[:3]):
        if isinstance(event, Proof):
            contract = _prove(contract, event)
            continue
        if isinstance(event, Freeing):
            contract = _free(contract, event)
            continue
        actor = _actor(event, directory)
        if contract.is_open and not event.from_git:
            contract = _amend(contract, event, actor, agreed, directory)
        contract = _dispute(_review(contract, event, actor), event, actor, work)
        contract = _move(contract, event, actor, work)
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
    contract = replace(contract, judged_by_runs=step.judged_by_runs, by_person=step.by_person)
    terms = {term: values.get(term, "") for term in TERMS}
    terms["deliverable"] = terms["deliverable"] or values.get("description", "")
    return _log(with_terms(contract, terms, directory), step, actor, "opened", "opened it")


def _amend(
    contract: Contract, step: Step, actor: Actor, agreed: set[tuple[str, str]], directory: Directory
) -> Contract:
    """Apply the giver's new terms. ``agreed`` gathers them, since repeating one is no attempt."""
    terms = {term: step.values[term] for term in TERMS if term in step.values}
    amended = with_terms(contract, terms, directory)
    changed = [term for term in terms if getattr(amended, term) != getattr(contract, term)]
    if not actor.is_giver(contract):
        new = [term for term in changed if (term, terms[term]) not in agreed]
        return _refuse_terms(contract, step, actor, new, directory)
    if not changed:
        return contract
    if _is_own_review(contract, actor) and set(changed) & set(PROOF_TERMS):
        return _refuse(contract, step, actor, "change its check; only the person may now")
    agreed.update(terms.items())
    # The person's word doesn't cover what an agent makes of it.
    amended = replace(amended, by_person=contract.by_person and actor.is_person)
    is_new_request = not set(changed).isdisjoint((*PROOF_TERMS, "deliverable"))
    is_reassigned = "receiver" in changed and amended.holder is None
    if is_reassigned or (contract.disputed and is_new_request):
        amended = _unanswered(amended)
    elif amended.status is Status.DELIVERED and not amended.needs_proof:
        amended = replace(amended, status=Status.CONSUMED, closed=step.written)
    elif amended.proof_terms != contract.proof_terms or amended.kind != contract.kind:
        amended = replace(amended, proof=None)
    return _log(amended, step, actor, "amended", _describe_change(terms, changed))


def _is_own_review(contract: Contract, actor: Actor) -> bool:
    """Say whether the contract is held for review of work that ``actor`` did."""
    return contract.awaits_giver and not contract.unread and actor.did_the_work(contract)


def _describe_change(terms: dict[str, str], changed: list[str]) -> str:
    said = [_change_of(term, terms[term]) for term in changed if term != "unread"]
    return f"changed {', '.join(said)}" if said else "edited its note"


def _change_of(term: str, value: str) -> str:
    return f"its {term.replace('_', ' ')}" if "tests" in term else f"{term} to {value or 'nothing'}"


def _refuse_terms(
    contract: Contract, step: Step, actor: Actor, terms: list[str], directory: Directory
) -> Contract:
    attempted = [term for term in terms if term != "unread"]
    # A closing note often words the deliverable its own way.
    if attempted == ["deliverable"] and _rank(step):
        attempted = []
    giver = step.values.get("giver") or contract.giver
    is_same_dialog = contract.asker and directory.named(giver) == contract.asker
    if party_key(giver) != party_key(contract.giver) and not is_same_dialog:
        attempted.append("giver")
    if not attempted:
        return contract
    why = f"change its {' and '.join(attempted)}; only its giver may"
    return _refuse(contract, step, actor, why)


def _review(contract: Contract, step: Step, actor: Actor) -> Contract:
    if not step.values.get("review") or step.from_git:
        return contract
    review = Review(step.values["review"])
    why = review_refusal(contract, actor)
    # Worktrees share their memory folder, so a note of unknown origin could be the receiver's.
    if not (why or step.witnessed or step.origin):
        why = "nobody was seen writing that note"
    if why:
        verb = "approve" if review is Review.APPROVED else "reopen"
        is_own = review is Review.APPROVED and actor.did_the_work(contract)
        deed = "self-approval" if is_own else None
        return _log(contract, step, actor, "refused", f"tried to {verb} it; {why}", deed)
    if not is_reviewable(contract, review):
        return contract
    if review is Review.APPROVED:
        closed = replace(contract, status=Status.CONSUMED, closed=step.written, disputed=None)
        reviewed = replace(closed, strength=Strength.APPROVED)
    else:
        rejected = contract.work.snapshot if contract.work else contract.rejected
        reviewed = replace(_unanswered(contract), rejected=rejected)
    return _log(reviewed, step, actor, review, _with_reason(f"{review} it", step))


def _dispute(contract: Contract, step: Step, actor: Actor, work: Mapping[str, Work]) -> Contract:
    """Its giver may approve the work as it stands, so the step counts as a delivery of that."""
    reason = step.values.get("dispute")
    if not (reason and contract.is_open):
        return contract
    if why := refusal(contract, actor, Status.ACCEPTED):
        return _refuse(contract, step, actor, f"dispute it; {why}")
    holder = actor.dialog if actor.dialog in contract.owers else contract.holder
    disputed = replace(contract, disputed=reason, holder=holder)
    if not contract.held:
        disputed = replace(
            disputed, status=Status.ACCEPTED, delivery=step.id, work=work.get(step.id)
        )
    return _log(disputed, step, actor, "disputed", f"disputed it: {reason}")


def _unanswered(contract: Contract) -> Contract:
    return replace(
        contract,
        status=Status.OUTSTANDING,
        closed=None,
        delivery=None,
        proof=None,
        strength=None,
        note=None,
        work=None,
        disputed=None,
    )


def _move(contract: Contract, step: Step, actor: Actor, work: Mapping[str, Work]) -> Contract:
    status = Status(step.values.get("status") or Status.OUTSTANDING)
    if status is Status.OUTSTANDING or not contract.can_become(status):
        return contract
    if why := refusal(contract, actor, status):
        return _refuse(contract, step, actor, f"{_VERBS[status]} it; {why}")
    if status is Status.ACCEPTED and contract.status is not Status.OUTSTANDING:
        return contract
    if status in (Status.DELIVERED, Status.CONSUMED) and step.writer:
        contract = _taken_back(contract, actor)
    holder = actor.dialog if actor.dialog in contract.owers else contract.holder
    what = f"{status} it"
    if status is Status.ACCEPTED:
        moved = replace(contract, status=status, holder=holder)
    elif status in (Status.DELIVERED, Status.CONSUMED):
        note = step.values.get("note") or contract.note
        done = replace(contract, holder=holder, delivery=step.id, note=note, work=work.get(step.id))
        done = replace(done, untested=step.values.get("untested") or None, disputed=None)
        moved, what = _deliver(done, step, status)
    else:
        moved = replace(contract, status=status, closed=step.written, disputed=None)
    return _log(moved, step, actor, moved.status, _with_reason(what, step))


def _taken_back(contract: Contract, actor: Actor) -> Contract:
    """Let a main checkout do what it asked of its own project, unless a worktree took that on."""
    dialog = actor.dialog
    if contract.holder or not dialog or dialog in contract.owers:
        return contract
    if dialog != contract.asker or dialog.name != contract.receiver:
        return contract
    owers, receivers = (dialog, *contract.owers), (dialog, *contract.receivers)
    return replace(contract, owers=owers, receivers=receivers)


def _deliver(contract: Contract, step: Step, said: Status) -> tuple[Contract, str]:
    if not contract.needs_proof:
        closed = _stated(step, "consumed_at")
        return replace(contract, status=Status.CONSUMED, closed=closed), "closed it as done"
    what = "delivered it" if said is Status.DELIVERED else "wrote that it is done"
    return replace(contract, status=Status.DELIVERED), f"{what}; it closes when the check passes"


def _prove(contract: Contract, proof: Proof) -> Contract:
    """Apply a proof to a contract. This is where a contract with a check closes."""
    proved = replace(contract, proof=proof)
    if contract.status is not Status.DELIVERED or proved.current_proof is None or contract.unread:
        return contract
    owing = contract.owed_by or contract.receivers
    if owing and proof.origin != owing[0].host:
        return contract
    kind, what = str(proof.verdict), f"found the check {proof.verdict}"
    if proof.verdict is Verdict.VERIFIED:
        proved = replace(proved, status=Status.CONSUMED, closed=proof.at, strength=proof.strength)
        what += f", with {proof.strength} proof" if proof.strength else ""
    elif proof.verdict is Verdict.REFUTED:
        proved = replace(proved, status=Status.OUTSTANDING)
    elif proof.is_sent_back:
        proved = replace(proved, status=Status.OUTSTANDING)
        kind, what = "sent back", "sent it back"
    elif proof.is_held:
        kind, what = "held", "held it for review"
    what += f": {proof.reason}" if proof.reason else ""
    event = Event(f"{proof.delivery}.{proof.run}", proof.at, "the verifier", what, kind=kind)
    return replace(proved, history=(*contract.history, *_deeds(contract, proof), event))


def _free(contract: Contract, freeing: Freeing) -> Contract:
    if contract.status not in (Status.OUTSTANDING, Status.ACCEPTED) or contract.disputed:
        return contract
    name, what = f"freed.{freeing.at.timestamp()}", f"freed it: {freeing.reason}"
    history = (*contract.history, Event(name, freeing.at, "Dialog Mesh", what, kind="freed"))
    return replace(contract, status=Status.OUTSTANDING, holder=None, history=history)


def _deeds(contract: Contract, proof: Proof) -> Iterator[Event]:
    """Yield what the proof saw that its reviewer should know of, even once it has been mended."""
    report = proof.report
    if report is None:
        return
    tests = report.tests
    seen = [
        ("finding", f"found {one.kind} at {one.file}:{one.line}: {one.text}")
        for one in report.findings[:_MOST_DEEDS]
    ]
    for names, how in (
        (tests.changed, "changed"),
        (tests.skipped, "skipped"),
        (tests.removed, "removed"),
    ):
        if names:
            seen.append(("tampering", f"found old tests {how}: {some(names)}"))
    known = {event.what for event in contract.history}
    for number, (deed, what) in enumerate(seen):
        if what not in known:
            name = f"{proof.delivery}.{proof.run}.{number}"
            yield Event(name, proof.at, "the verifier", what, kind=deed, deed=deed)


def _with_reason(what: str, step: Step) -> str:
    reason = step.values.get("reason")
    return f"{what}: {reason}" if reason else what


def _stated(step: Step, key: str) -> datetime:
    return parse_time(step.values[key]) if step.values.get(key) else step.written


def _refuse(contract: Contract, step: Step, actor: Actor, attempt: str) -> Contract:
    return _log(contract, step, actor, "refused", f"tried to {attempt}")


def _log(
    contract: Contract, step: Step, actor: Actor, kind: str, what: str, deed: str | None = None
) -> Contract:
    event = Event(
        id=step.id,
        at=step.written,
        who=actor.name,
        what=what,
        file=step.file,
        refused=kind == "refused",
        dialog=actor.dialog.id if actor.dialog and not actor.is_person else None,
        kind=str(kind),
        session=step.session,
        deed=deed,
    )
    return replace(contract, history=(*contract.history, event))
