"""What has happened to a contract, for the dialogs that it concerns. Only what still holds."""

from collections.abc import Iterator
from datetime import datetime

from mesh.briefing.notices import Notice, Rank
from mesh.briefing.proof_words import (
    detail_lines,
    diff_lines,
    first_run_advice,
    how_to_dispute,
    how_to_go_on,
    how_to_review,
    how_to_settle,
    result_lines,
    sealed_lines,
    title_of,
)
from mesh.briefing.status_words import in_words
from mesh.verifier.claim_status import check_standing
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Event, Review, Status
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import Viewer
from scanner.hashing import short_hash
from scanner.proofs import Verdict
from scanner.text.quote import inert, quoted
from verify.proof.wording import finding_line

_DIFF_LINES = 15
_SETBACKS = (Status.CANCELLED, Status.DECLINED, Status.EXPIRED, Review.REOPENED)


def news_of(
    workspace: Workspace, contract: Contract, dialog: Dialog, now: datetime
) -> Iterator[Notice]:
    gives, owes = contract.asker == dialog, dialog in contract.owed_by
    if contract.disputed:
        yield from [_disputed(workspace, contract)] if gives and not owes else ()
    elif contract.held and (gives or owes):
        yield _held(workspace, contract, gives and not owes)
    elif contract.sent_back and owes:
        yield _sent_back(workspace, contract)
    elif (gives or owes) and not contract.sent_back:
        yield from _failed_check(workspace, contract, owes)
    if contract.is_open and (gives or owes):
        yield from _setbacks(workspace, contract, dialog)
    if gives and contract.is_open:
        yield from _first_run(workspace, contract)
    yield from _steps(workspace, contract, dialog, now)
    if gives and not owes and _lands_by_itself(workspace, contract):
        yield from _landing(workspace, contract, dialog)


def _first_run(workspace: Workspace, contract: Contract) -> Iterator[Notice]:
    """Tell the giver what the check's run on the starting point showed, until work is delivered."""
    was_delivered = any(event.kind == Status.DELIVERED for event in contract.history)
    if not was_delivered and (advice := first_run_advice(workspace, contract)):
        text, key = f"Note that {advice}", f"green:{contract.key}"
        yield Notice(key, contract.proof_terms, Rank.CONTRACT, text, contract.id, is_news=True)


def _disputed(workspace: Workspace, contract: Contract) -> Notice:
    lines = [f"{title_of(contract)} is disputed: {quoted(contract.disputed or '', 800)}"]
    lines += [*_sealed(workspace, contract), how_to_settle(contract)]
    version, text = short_hash(contract.delivery, contract.disputed), "\n  ".join(lines)
    return Notice(f"dispute:{contract.key}", version, Rank.CONTRACT, text, contract.id, wakes=True)


def _sealed(workspace: Workspace, contract: Contract) -> list[str]:
    return [f"| {inert(line, 160)}" for line in sealed_lines(workspace, contract, _DIFF_LINES)]


def _held(workspace: Workspace, contract: Contract, may_review: bool) -> Notice:
    lines = [f"{title_of(contract)} is held for review: {inert(contract.held or '', 600)}"]
    if may_review:
        lines += _changed_tests(contract) + result_lines(contract)
        lines += [f"| {inert(line, 160)}" for line in diff_lines(contract, _DIFF_LINES)]
        lines += [*_sealed(workspace, contract), how_to_review(contract)]
    else:
        lines.append("Its giver has been asked. If the work isn't done, do it and say done again.")
        lines.append(how_to_dispute(contract))
    return Notice(
        f"proof:{contract.key}",
        short_hash(contract.delivery, contract.held),
        Rank.CONTRACT,
        "\n  ".join(lines),
        contract.id,
        is_news=not may_review,
        wakes=may_review,
    )


def _sent_back(workspace: Workspace, contract: Contract) -> Notice:
    lines = [f"{title_of(contract)} is still open: {inert(contract.sent_back or '', 600)}."]
    lines += [*(inert(line, 400) for line in detail_lines(contract)), how_to_go_on(contract)]
    return Notice(
        f"proof:{contract.key}",
        short_hash(contract.delivery, contract.sent_back),
        Rank.CONTRACT,
        "\n  ".join(lines),
        contract.id,
        # Only a receiver that has stopped waiting for the result would otherwise never hear it.
        wakes=not _was_printed(workspace, contract),
    )


def _failed_check(workspace: Workspace, contract: Contract, owes: bool) -> Iterator[Notice]:
    judgement = check_standing(workspace, contract) if contract.is_open else None
    if not judgement or judgement.verdict not in (Verdict.REFUTED, Verdict.UNVERIFIABLE):
        return
    refuted = judgement.verdict is Verdict.REFUTED
    lines = [
        f"The check of {title_of(contract)} is {judgement.verdict}, so it is still open.",
        f"Cause: {inert(judgement.reason or 'unknown')}",
    ]
    report = contract.proof.report if contract.proof else None
    lines += (
        [f"Finding: {inert(finding_line(one))}" for one in report.findings[:3]] if report else []
    )
    if owes and judgement.run and judgement.run.output and not (report and report.sealed):
        lines.append(f"End of the output: {quoted(judgement.run.output[-500:], 500)}")
    if owes:
        lines.append(f"Fix that, then run `mesh contract done {contract.id}` again.")
        lines.append(how_to_dispute(contract))
    else:
        lines += _sealed(workspace, contract)
    is_urgent = refuted and owes and not _was_printed(workspace, contract)
    yield Notice(
        f"proof:{contract.key}",
        short_hash(contract.delivery, judgement.verdict, judgement.reason),
        Rank.REFUTED if refuted else Rank.CONTRACT,
        "\n  ".join(lines + _changed_tests(contract)),
        contract.id,
        is_news=not owes,
        wakes=is_urgent,
        for_person=None if refuted else f"{contract.id}: {inert(judgement.reason or '')}",
    )


def _was_printed(workspace: Workspace, contract: Contract) -> bool:
    """Whether the receiver's own `done` was still waiting when the result came."""
    awaited, proof = workspace.state.evidence.asked.get(contract.delivery or ""), contract.proof
    if not (awaited and awaited.until and proof and contract.owed_by):
        return False
    return proof.at < awaited.until and awaited.dialog == contract.owed_by[0].id


def _setbacks(workspace: Workspace, contract: Contract, dialog: Dialog) -> Iterator[Notice]:
    """Tell of a prerequisite that won't come, or that was taken back."""
    for name in workspace.state.blockers_of(contract):
        earlier = workspace.state.contract(name.lower())
        events = earlier.history if earlier and Viewer(dialog.group).sees(earlier.owner) else ()
        setback = next((event for event in reversed(events) if event.kind in _SETBACKS), None)
        if not (earlier and setback) or setback.dialog == dialog.id:
            continue
        text = (
            f"{title_of(contract)} is blocked. Its prerequisite {earlier.id} was {setback.kind}: "
            f"{quoted(f'{setback.who} {setback.what}')} Don't build on it."
        )
        must_decide = contract.asker == dialog and not earlier.is_open
        key = f"setback:{contract.key}:{setback.id}"
        yield Notice(key, "", Rank.REFUTED, text, contract.id, wakes=must_decide, interrupts=True)


def _steps(
    workspace: Workspace, contract: Contract, dialog: Dialog, now: datetime
) -> Iterator[Notice]:
    """Tell of refused steps, and of the latest step that someone else took."""
    joined = datetime.fromisoformat(dialog.joined)
    latest = next(event for event in reversed(contract.history) if not event.refused)
    for event in contract.history[1:]:
        if event.refused:
            is_told = contract.asker == dialog or event.dialog == dialog.id
        else:
            is_told = event is latest and _is_news(workspace, contract, event, dialog)
        # A dialog that joined in the future has had its clock set back since.
        if is_told and (event.at >= joined or joined > now):
            yield _step(workspace, contract, event, dialog)


def _is_news(workspace: Workspace, contract: Contract, event: Event, dialog: Dialog) -> bool:
    seen = workspace.state.deliveries.first_sight(f"contract:{contract.key}", dialog.id)
    if not (seen or contract.asker == dialog) or event.dialog == dialog.id:
        return False
    is_a_proof = event.file is None and event.kind != "freed"
    has_own_notice = contract.is_open and (is_a_proof or dialog in contract.owed_by)
    # A delivery is told with its result.
    return not (has_own_notice or event.kind in (Status.DELIVERED, "disputed"))


def _step(workspace: Workspace, contract: Contract, event: Event, dialog: Dialog) -> Notice:
    gives = contract.asker == dialog
    what = quoted(f"{event.who} {event.what}")
    is_done = contract.status is Status.CONSUMED and not event.refused
    if is_done and event.kind == Verdict.VERIFIED and contract.proof and contract.proof.reason:
        what = quoted(contract.proof.reason)
    lines = [f"{title_of(contract)} is {in_words(contract)}: {what}"]
    if gives and is_done:
        lines += _changed_tests(contract) + result_lines(contract)
    if is_done and (early := workspace.state.blockers_of(contract)):
        lines.append(f"Its prerequisite {inert(', '.join(early))} isn't done.")
    is_withdrawn = not gives and event.kind in (*_SETBACKS, "amended")
    if is_withdrawn:
        lines.append("Stop working on it.")
    if contract.freed and gives:
        lines.append(f"`mesh contract reopen {contract.id}` tries again. Or reassign or cancel it.")
    goes_on = is_done and (_leads_on(workspace, contract) or _lands_by_itself(workspace, contract))
    is_end = bool(contract.freed) or not (contract.is_open or goes_on)
    return Notice(
        f"step:{event.id}",
        "",
        Rank.CONTRACT,
        "\n  ".join(lines),
        contract.id,
        is_news=True,
        wakes=gives and (event.refused or is_end),
        interrupts=is_withdrawn,
    )


def _lands_by_itself(workspace: Workspace, contract: Contract) -> bool:
    state, work = workspace.state, contract.work
    worker = state.directory.get(work.dialog) if work and work.changed_files else None
    is_done = contract.status is Status.CONSUMED
    return is_done and worker is not None and state.evidence.grant_of(worker.project).land


def _landing(workspace: Workspace, contract: Contract, giver: Dialog) -> Iterator[Notice]:
    """Its giver is woken if it can't land, and when it is the last of a job to do so."""
    merges, title = workspace.state.merges, title_of(contract)
    on_main, failure = merges.on_main(contract), merges.failed_landing(contract)
    if on_main:
        others = [one for one in workspace.state.contracts_near(giver) if one.asker == giver]
        goes_on = any(
            (one.is_open and not one.freed)
            or (
                _lands_by_itself(workspace, one) and _lands_later(workspace, one, on_main.landed.at)
            )
            for one in others
        )
        end = "" if goes_on else f" {_what_is_left(others)} `mesh report` sums the job up."
        text, version = f"{title} has landed.{end}", contract.delivery or ""
    elif request := merges.pull_request(contract):
        text = f"{title} is pushed to {inert(request.branch)}, but has no pull request yet."
        if request.url:
            text = f"{title} waits in a pull request: {inert(request.url)}"
        version, goes_on = request.commit, False
    elif failure and not failure.is_for_agent:
        text = f"{title} can't land: {inert(failure.reason, 600)}"
        version, goes_on = short_hash(failure.reason), False
    else:
        return
    key = f"landed:{contract.key}"
    yield Notice(key, version, Rank.CONTRACT, text, contract.id, is_news=True, wakes=not goes_on)


def _what_is_left(given: list[Contract]) -> str:
    if freed := [one.id for one in given if one.is_open and one.freed]:
        return f"Still open, with nobody at work: {inert(', '.join(freed))}."
    return "None of your contracts is left."


def _lands_later(workspace: Workspace, contract: Contract, moment: datetime) -> bool:
    merges = workspace.state.merges
    if on_main := merges.on_main(contract):
        return on_main.landed.at > moment
    failure = merges.failed_landing(contract)
    return not merges.was_taken_out(contract) and (failure is None or failure.is_for_agent)


def _leads_on(workspace: Workspace, contract: Contract) -> bool:
    """Say whether another contract carries the job on from this one.

    The giver has nothing to do about a step of a job that goes on by itself.
    """
    for other in workspace.state.contracts_near(contract.asker) if contract.asker else ():
        is_next = other.asker == contract.asker and contract.key in map(str.lower, other.after)
        closed_first = other.closed and contract.closed and other.closed < contract.closed
        if is_next and not closed_first:
            return True
    return False


def _changed_tests(contract: Contract) -> list[str]:
    changed = contract.proof.changed_tests if contract.proof else ()
    if not changed:
        return []
    return [f"Tests and settings that differ from when it was asked: {inert(', '.join(changed))}"]
