"""What a dialog should hear about its contracts."""

import os
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from mesh.briefing.contract_news import news_of
from mesh.briefing.mandates import has_mandate
from mesh.briefing.notices import Notice, Rank
from mesh.briefing.proof_words import how_to_dispute, result_lines, title_of, what_closes
from mesh.briefing.worktree_age import FOR_AN_EARLIER_WORKTREE, is_for_an_earlier_worktree
from mesh.workspace import Workspace
from mesh.workspace.acceptance import file_of
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import by_urgency
from scanner.contracts.model import Contract, Event, Review, Status
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import Viewer
from scanner.hashing import short_hash
from scanner.text.quote import inert, quoted

# A contract with more has gone round in circles.
_MOST_STEPS_OF_PROGRESS = 25


def contract_notices(workspace: Workspace, dialog: Dialog, now: datetime) -> Iterator[Notice]:
    for contract in by_urgency(workspace.state.contracts_near(dialog)):
        if contract.involves(workspace.state.forgotten - {dialog.id}):
            continue
        gives, owes = contract.asker == dialog, dialog in contract.owed_by
        is_ours_to_do = owes and contract.status in (Status.OUTSTANDING, Status.ACCEPTED)
        is_result = len(contract.history) <= _MOST_STEPS_OF_PROGRESS
        if (is_ours_to_do and not contract.disputed) or _falls_back_to(workspace, contract, dialog):
            request = _request(workspace, contract, dialog, now)
            yield replace(request, is_result=is_result and bool(contract.check))
        elif (gives or owes) and contract.is_overdue(now):
            yield _overdue(contract, now)
        for news in news_of(workspace, contract, dialog, now):
            yield replace(news, is_result=is_result)


def warning_time(contract: Contract, near: timedelta) -> datetime | None:
    """Return when the deadline is near. A short contract is near in its last quarter."""
    deadline = contract.deadline
    return deadline and deadline - max(timedelta(), min(near, (deadline - contract.opened) / 4))


def _falls_back_to(workspace: Workspace, contract: Contract, dialog: Dialog) -> bool:
    """Say whether a contract has come to ``dialog`` because its holder is gone.

    What a worktree took on for its project is the main checkout's once the worktree goes.
    """
    holder = contract.holder
    if not (holder and contract.is_open and holder != dialog and contract.owers[:1] == (dialog,)):
        return False
    return holder.id in workspace.state.forgotten or not os.path.isdir(holder.checkout)


def _other_holder(contract: Contract, dialog: Dialog) -> str | None:
    """Return the id of the dialog that had taken the contract on, if that is another."""
    return contract.holder.id if contract.holder and contract.holder != dialog else None


def _request(workspace: Workspace, contract: Contract, dialog: Dialog, now: datetime) -> Notice:
    phase, due = _phase(workspace, contract, now), ""
    if contract.deadline:
        due = f", {describe_deadline(contract.deadline, now)}"
        due += f" ({contract.deadline.astimezone():%Y-%m-%d %H:%M})"
    giver = f"the user (in {contract.giver})" if contract.by_person else contract.giver
    blocked_by = workspace.state.blockers_of(contract)
    reopenings = _sendings_back(contract)
    is_old = is_for_an_earlier_worktree(dialog, contract.opened) and contract.owers == (dialog,)
    is_old = is_old and not workspace.state.workers.of(dialog)

    request = quoted(contract.deliverable, 600)
    lines = [f"{phase} {contract.id} from {inert(giver)}{due}: {request}"]
    lines += _terms(workspace, contract)
    for event in reopenings[-1:]:
        lines.append(f"It was sent back: {quoted(f'{event.who} {event.what}', 600)}")
        lines.append(how_to_dispute(contract))
    if blocked_by:
        lines.append(
            f"Don't start yet: it waits for {inert(', '.join(blocked_by))}. You'll be told."
        )
    elif is_old:
        lines.append(FOR_AN_EARLIER_WORKTREE)
    else:
        lines += [
            *_prerequisites(workspace, contract, dialog),
            *_what_to_do(workspace, contract, dialog),
        ]

    left_by = _other_holder(contract, dialog)
    terms = (contract.deliverable, contract.deadline, contract.proof_terms, contract.min_passed)
    freeings = [event.id for event in contract.history if event.kind == "freed"]
    course = ([event.id for event in reopenings], bool(blocked_by), *freeings)
    overdue = contract.is_overdue(now)
    return Notice(
        f"contract:{contract.key}",
        short_hash(phase, terms, contract.after, left_by, course),
        Rank.OVERDUE if overdue else Rank.CONTRACT,
        "\n  ".join(lines),
        contract.id,
        wakes=not (blocked_by or is_old) and (bool(left_by) or _is_first_asked(contract, dialog)),
        interrupts=bool(reopenings),
        for_person=f"{title_of(contract)} is {due}." if overdue else None,
    )


def _sendings_back(contract: Contract) -> list[Event]:
    """Return each reopening, and each amendment that came after a dispute."""
    found, was_disputed = [], False
    for event in contract.history:
        was_disputed |= event.kind == "disputed"
        if event.kind == Review.REOPENED or (was_disputed and event.kind == "amended"):
            found.append(event)
    return found


def _phase(workspace: Workspace, contract: Contract, now: datetime) -> str:
    if contract.is_overdue(now):
        return "OVERDUE contract"
    warning = warning_time(contract, timedelta(minutes=workspace.settings.delivery.near_minutes))
    return "Contract DUE SOON" if warning and now >= warning else "Contract"


def _is_first_asked(contract: Contract, dialog: Dialog) -> bool:
    """Say whether ``dialog`` is the one to wake for a new request.

    What a main checkout asks of its own project is a queue for all its worktrees.
    """
    first = contract.owed_by[0]
    return dialog == first or not first.is_main


def _terms(workspace: Workspace, contract: Contract) -> Iterator[str]:
    if contract.check:
        least = f" with at least {contract.min_passed} tests" if contract.min_passed else ""
        yield f"It closes when {quoted(contract.check)} passes{least} in a clean copy."
        yield what_closes(contract)
    if contract.sealed_tests:
        yield "Its giver's sealed tests run too. You can't read them, so work from the request."
    for test in contract.acceptance_tests:
        copy = inert(str(file_of(workspace.home, test)))
        where = f"If you don't have it, copy it from {copy}"
        yield f"The check runs with the giver's {inert(test.path)}. {where}"


def _prerequisites(workspace: Workspace, contract: Contract, dialog: Dialog) -> Iterator[str]:
    for name in contract.after:
        earlier = workspace.state.contract(name.lower())
        if earlier and Viewer(dialog.group).sees(earlier.owner):
            yield " ".join(
                [f"Its prerequisite {title_of(earlier)} is done.", *result_lines(earlier)]
            )
            yield from _how_to_get(workspace, earlier, dialog)


def _how_to_get(workspace: Workspace, earlier: Contract, dialog: Dialog) -> Iterator[str]:
    """Work that was done in another checkout of the project isn't in this one by itself."""
    work = earlier.work
    worker = workspace.state.directory.get(work.dialog) if work else None
    if not (work and worker and work.changed_files and work.snapshot.head):
        return
    if worker.project != dialog.project or worker.checkout == dialog.checkout:
        return
    on_main = workspace.state.merges.on_main(earlier)
    if on_main or not work.snapshot.dirty:
        commit = on_main.landed.commit if on_main else work.snapshot.head
        yield f"To have that work here, run `git merge {inert(commit[:7])}`."
    else:
        yield (
            f"That work was left uncommitted in {inert(worker.checkout)}. Merge it once "
            f"{inert(worker.name)} has committed it (ask with `mesh send`), or copy the files."
        )


def _what_to_do(workspace: Workspace, contract: Contract, dialog: Dialog) -> Iterator[str]:
    answers = "accept|decline|done" if contract.status is Status.OUTSTANDING else "done"
    is_shared = contract.holder is None and len(contract.owers) > 1
    if contract.holder and contract.holder != dialog:
        yield f"{inert(contract.holder.name)} took it on, but is gone."
    elif is_shared and not (dialog == contract.owers[0] and dialog.is_main):
        yield f"It is for any dialog of {inert(contract.receiver)}: ignore it or take it."
        # Declining would close it for the whole project.
        answers = "accept|done"
    if has_mandate(workspace, contract, dialog):
        is_taken = contract.holder == dialog
        first = "Do" if is_taken else f"Run `mesh contract accept {contract.id}`, do"
        yield (
            "Dialog Mesh: your user wants this carried out, and you needn't ask. "
            f"{first} the work, then "
            f'`mesh contract done {contract.id} --note "RESULT"`.'
        )
    else:
        yield f"Answer with `mesh contract {answers} {contract.id}`. Note: {inert(contract.file)}"


def _overdue(contract: Contract, now: datetime) -> Notice:
    line = f"{title_of(contract)} is {describe_deadline(contract.deadline, now)}."
    advice = f"Its giver can `mesh contract extend|cancel {contract.id}`."
    version, text = short_hash(contract.deadline), f"OVERDUE: {line} {advice}"
    key = f"overdue:{contract.key}"
    return Notice(key, version, Rank.OVERDUE, text, contract.id, wakes=True, for_person=line)
