"""What a dialog should hear about its contracts."""

import os
from collections.abc import Iterator
from datetime import datetime, timedelta

from mesh.briefing.notices import Notice, Rank
from mesh.briefing.proof_words import already_green, diff_lines, how_to_review, proof_of, work_of
from mesh.verifier.claim_status import check_standing, passes_already
from mesh.workspace import Workspace
from mesh.workspace.acceptance import file_of
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import by_urgency
from scanner.contracts.model import Contract, Review, Status
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.proofs import Verdict
from scanner.text.quote import inert, quoted

_DIFF_LINES = 15


def contract_notices(workspace: Workspace, dialog: Dialog, now: datetime) -> Iterator[Notice]:
    near = timedelta(minutes=workspace.settings.delivery.near_minutes)
    for contract in by_urgency(workspace.state.contracts_near(dialog)):
        if contract.involves(workspace.state.forgotten - {dialog.id}):
            continue
        gives, owes = contract.asker == dialog, dialog in contract.owed_by
        is_ours_to_do = owes and contract.status in (Status.OUTSTANDING, Status.ACCEPTED)
        if is_ours_to_do or _falls_back_to(workspace, contract, dialog):
            yield _request(workspace, contract, dialog, now, near)
        elif (gives or owes) and contract.is_overdue(now):
            yield _overdue(contract, now)
        if contract.held and (gives or owes):
            yield _held(contract, gives)
        elif gives or owes:
            yield from _failed_check(workspace, contract, owes)
        if gives and contract.is_open and passes_already(workspace, contract):
            text = f"Note that {already_green(contract)}"
            key = f"green:{contract.key}"
            yield Notice(key, contract.proof_terms, Rank.CONTRACT, text, contract.id, is_news=True)
        yield from _steps(workspace, contract, dialog, now)


def warning_time(contract: Contract, near: timedelta) -> datetime | None:
    """Return when the deadline is near. A short contract is near in its last quarter."""
    deadline = contract.deadline
    return deadline and deadline - max(timedelta(), min(near, (deadline - contract.opened) / 4))


def _falls_back_to(workspace: Workspace, contract: Contract, dialog: Dialog) -> bool:
    """What a worktree took on for its project is the main checkout's once the worktree goes."""
    holder = contract.holder
    if not (holder and contract.is_open and holder != dialog and contract.owers[:1] == (dialog,)):
        return False
    return holder.id in workspace.state.forgotten or not os.path.isdir(holder.checkout)


def _title(contract: Contract) -> str:
    parties = inert(f"{contract.giver} → {contract.receiver}")
    return f"{contract.id} ({parties}) {quoted(contract.deliverable, 100)}"


def _request(
    workspace: Workspace, contract: Contract, dialog: Dialog, now: datetime, near: timedelta
) -> Notice:
    overdue, warning = contract.is_overdue(now), warning_time(contract, near)
    phase = "OVERDUE contract" if overdue else "Contract"
    phase = "Contract DUE SOON" if not overdue and warning and now >= warning else phase
    due = describe_deadline(contract.deadline, now)
    due += f" ({contract.deadline.astimezone():%Y-%m-%d %H:%M})" if contract.deadline else ""
    request = quoted(contract.deliverable, 600)
    lines = [f"{phase} {contract.id} from {inert(contract.giver)}, {due}: {request}"]
    if contract.check:
        least = f" with at least {contract.min_passed} tests" if contract.min_passed else ""
        lines.append(f"It closes when {quoted(contract.check)} passes{least} in a clean copy.")
    for test in contract.acceptance_tests:
        copy = inert(str(file_of(workspace.home, test)))
        lines.append(f"The check runs with the giver's {inert(test.path)}. Copy it from {copy}")
    reopenings = [event for event in contract.history if event.kind == Review.REOPENED]
    lines += [f"It was sent back: {quoted(f'{e.who} {e.what}', 600)}" for e in reopenings[-1:]]
    if contract.after:
        lines.append(f"It comes after {inert(', '.join(contract.after))}.")
    answers = "accept|decline|done" if contract.status is Status.OUTSTANDING else "done"
    left_by = contract.holder if contract.holder != dialog else None
    if left_by:
        lines.append(f"{inert(left_by.name)} took it on, but is gone.")
    elif dialog != contract.owed_by[0]:
        # Declining would close it for the whole project.
        lines.append(f"It is for any dialog of {inert(contract.receiver)}: ignore it or take it.")
        answers = "accept|done"
    lines.append(
        f"Answer with `mesh contract {answers} {contract.id}`. Note: {inert(contract.file)}"
    )
    terms = (contract.deliverable, contract.deadline, contract.check, contract.min_passed)
    return Notice(
        f"contract:{contract.key}",
        short_hash(
            phase, terms, contract.after, left_by and left_by.id, *(e.id for e in reopenings)
        ),
        Rank.OVERDUE if overdue else Rank.CONTRACT,
        "\n  ".join(lines),
        contract.id,
        wakes=bool(left_by) or dialog == contract.owed_by[0],
        for_person=f"{_title(contract)} is {due}." if overdue else None,
    )


def _overdue(contract: Contract, now: datetime) -> Notice:
    line = f"{_title(contract)} is {describe_deadline(contract.deadline, now)}."
    advice = f"It is {contract.status}. Its giver can `mesh contract extend|cancel {contract.id}`."
    version, text = short_hash(contract.deadline), f"OVERDUE: {line} {advice}"
    key = f"overdue:{contract.key}"
    return Notice(key, version, Rank.OVERDUE, text, contract.id, wakes=True, for_person=line)


def _held(contract: Contract, gives: bool) -> Notice:
    lines = [f"{_title(contract)} is held for review: {inert(contract.held or '', 600)}"]
    if gives:
        lines += _changed_tests(contract) + _result(contract)
        lines += [f"| {inert(line, 160)}" for line in diff_lines(contract, _DIFF_LINES)]
        lines.append(how_to_review(contract))
    else:
        lines.append("Its giver has been asked. If the work isn't done, do it and say done again.")
    version = short_hash(contract.delivery, contract.held)
    key = f"proof:{contract.key}"
    return Notice(
        key, version, Rank.CONTRACT, "\n  ".join(lines), contract.id, is_news=not gives, wakes=gives
    )


def _result(contract: Contract) -> list[str]:
    lines = [
        f"{label}: {text}."
        for label, text in (("Proof", proof_of(contract)), ("Work", work_of(contract)))
        if text
    ]
    return [*lines, f"Result: {quoted(contract.note, 800)}"] if contract.note else lines


def _failed_check(workspace: Workspace, contract: Contract, owes: bool) -> Iterator[Notice]:
    judgement = check_standing(workspace, contract) if contract.is_open else None
    if not judgement or judgement.verdict not in (Verdict.REFUTED, Verdict.UNVERIFIABLE):
        return
    refuted = judgement.verdict is Verdict.REFUTED
    lines = [
        f"The check of {_title(contract)} is {judgement.verdict}, so it is {contract.status}.",
        f"Cause: {inert(judgement.reason or 'unknown')}",
    ]
    if owes and judgement.run and judgement.run.output:
        lines.append(f"End of the output: {quoted(judgement.run.output[-500:], 500)}")
    if owes:
        lines.append(f"Once that is fixed, run `mesh contract done {contract.id}` again.")
    yield Notice(
        f"proof:{contract.key}",
        short_hash(contract.delivery, judgement.verdict, judgement.reason),
        Rank.REFUTED if refuted else Rank.CONTRACT,
        "\n  ".join(lines + _changed_tests(contract)),
        contract.id,
        is_news=not owes,
        wakes=refuted and owes,
        for_person=None if refuted else f"{contract.id}: {inert(judgement.reason or '')}",
    )


def _steps(
    workspace: Workspace, contract: Contract, dialog: Dialog, now: datetime
) -> Iterator[Notice]:
    """Tell of refused steps, and of the latest step that someone else took."""
    gives, joined = contract.asker == dialog, datetime.fromisoformat(dialog.joined)
    knows = gives or workspace.state.deliveries.first_sight(f"contract:{contract.key}", dialog.id)
    latest = next(event for event in reversed(contract.history) if not event.refused)
    for event in contract.history[1:]:
        if event.refused:
            is_told = gives or event.dialog == dialog.id
        else:
            is_covered = contract.is_open and (event.file is None or dialog in contract.owed_by)
            is_told = (
                bool(knows) and event is latest and event.dialog != dialog.id and not is_covered
            )
        # A dialog that joined in the future has had its clock set back since.
        if is_told and (event.at >= joined or joined > now):
            lines = [
                f"{_title(contract)} is {contract.status}: {quoted(f'{event.who} {event.what}')}"
            ]
            if gives and not event.refused:
                lines += _changed_tests(contract) + _result(contract)
            yield Notice(
                f"step:{event.id}",
                "",
                Rank.CONTRACT,
                "\n  ".join(lines),
                contract.id,
                is_news=True,
                wakes=gives and (event.refused or not contract.is_open),
            )


def _changed_tests(contract: Contract) -> list[str]:
    changed = contract.proof.changed_tests if contract.proof else ()
    if not changed:
        return []
    return [f"Tests and settings that differ from when it was asked: {inert(', '.join(changed))}"]
