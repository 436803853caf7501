"""Everything about one row, as plain text."""

from collections.abc import Iterator

from mesh.board.rows import Row
from mesh.briefing.mailbox import inbox
from mesh.briefing.proof_words import diff_lines
from mesh.briefing.status_words import in_words
from mesh.contracts.steps import find_contract
from mesh.dialogs.caller import Caller
from mesh.merging.work_patches import source_diff
from mesh.reports.job import choose_report
from mesh.reports.job_pages import as_lines
from mesh.verifier.claim_status import check_standing, standing
from mesh.verifier.claim_targets import choose
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.model import Contract
from scanner.proofs import Judgement, Run
from scanner.text.quote import one_line

_OUTPUT_LINES = 500
_MOST_DIFFS = 20


def describe(workspace: Workspace, caller: Caller, row: Row) -> str:
    if row.kind == "contract":
        lines = _contract(workspace, find_contract(workspace, row.subject))
    elif row.kind == "claim":
        lines = _claim(workspace, caller, row.subject)
    elif row.kind == "dialog":
        lines = _dialog(workspace, row.subject)
    else:
        return f"{row.subject}\n\n{row.text}"
    return "\n".join(lines)


def report_page(workspace: Workspace, caller: Caller, row: Row) -> str:
    """Return the report of the selected contract's job, or else of the last day, with its diffs."""
    contract = find_contract(workspace, row.subject) if row.kind == "contract" else None
    report = choose_report(workspace, caller.viewer(workspace), contract, None)
    lines = as_lines(report)
    for entry in report.contracts[:_MOST_DIFFS]:
        if diff := source_diff(workspace, find_contract(workspace, entry.id)).splitlines():
            lines += ["", f"What {entry.id} changed", *diff[:_OUTPUT_LINES]]
    return "\n".join(lines)


def verdict_lines(workspace: Workspace, judgement: Judgement) -> Iterator[str]:
    reason = f": {one_line(judgement.reason)}" if judgement.reason else ""
    yield f"verdict  {judgement.verdict}{reason}"
    if judgement.run and (lines := _output(workspace, judgement.run).splitlines()):
        yield ""
        yield f"$ {one_line(judgement.run.command)}"
        if len(lines) > _OUTPUT_LINES:
            yield f"(Earlier lines are in {workspace.home.output_of(judgement.run.id)}.)"
        yield from (f"│ {line}" for line in lines[-_OUTPUT_LINES:])


def _contract(workspace: Workspace, contract: Contract) -> Iterator[str]:
    is_timed = contract.is_open and contract.deadline
    due = f", {describe_deadline(contract.deadline, now())}" if is_timed else ""
    yield one_line(
        f"{contract.id}  {contract.giver} → {contract.receiver}: {in_words(contract)}{due}"
    )
    yield one_line(contract.deliverable)
    yield ""
    for event in contract.history:
        yield f"{event.at.astimezone():%Y-%m-%d %H:%M}  {one_line(f'{event.who} {event.what}')}"
    yield ""
    yield f"note     {one_line(contract.file)}"
    if contract.after:
        yield f"after    {one_line(', '.join(contract.after))}"
    if judgement := check_standing(workspace, contract):
        least = f" (at least {contract.min_passed} tests)" if contract.min_passed else ""
        yield f"check    {one_line(contract.check or '')}{least}"
        yield from diff_lines(contract, _OUTPUT_LINES)
        yield from verdict_lines(workspace, judgement)


def _claim(workspace: Workspace, caller: Caller, claim_id: str) -> Iterator[str]:
    [filed], _ = choose(workspace, caller, [claim_id])
    yield f"{filed.id}  {one_line(filed.claim.text)}"
    yield ""
    yield f"note     {one_line(filed.file or '')}:{filed.claim.line}"
    yield from verdict_lines(workspace, standing(workspace, filed, Trees(workspace)))


def _dialog(workspace: Workspace, dialog_id: str) -> Iterator[str]:
    if dialog := workspace.state.directory.get(dialog_id):
        yield one_line(f"{dialog.name}: {dialog.checkout}")
        yield ""
        notices = inbox(workspace, dialog, now())
        yield from [f"- {notice.text}" for notice in notices] or ["Nothing awaits it."]


def _output(workspace: Workspace, run: Run) -> str:
    """Return a run's output, whole if its log is still there.

    The journal keeps only the end of an output, and the logs only the latest runs.
    """
    try:
        return workspace.home.output_of(run.id).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return run.output
