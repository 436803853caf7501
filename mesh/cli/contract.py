"""``mesh contract``."""

from typing import Annotated

import typer

from mesh.briefing.find_problems import all_problems, unattended, undismissed
from mesh.briefing.proof_words import diff_lines, how_to_dispute
from mesh.cli.contract_view import print_contract
from mesh.cli.rows import contract_row
from mesh.cli.terminal import AsJson, emit, open_workspace, say, table, warn, working
from mesh.contracts import commands, opening
from mesh.contracts.review import review
from mesh.contracts.steps import find_contract
from mesh.dialogs.caller import identify
from mesh.merging.landed import note_all_landed
from mesh.reports.as_json import contract_json, problem_json
from mesh.reports.overview import visible_contracts
from mesh.reports.sealed_results import sealed_for
from mesh.verifier.claim_status import check_standing
from mesh.verifier.waiting import progress
from mesh.workspace import now
from scanner.contracts.graph import by_urgency
from scanner.contracts.model import Review, Status, WorkKind
from scanner.proofs import Verdict

app = typer.Typer(
    help="Ask another dialog for something, or answer it.\n\nExample: mesh contract list"
)

_DIFF_LINES = 200

Id = Annotated[str, typer.Argument(metavar="ID")]
Due = Annotated[str, typer.Option(metavar="WHEN", help="A span such as 2h or 3d, or a date.")]
Reason = Annotated[str | None, typer.Option(metavar="TEXT", help="Why; the other party is told.")]
Check = Annotated[str | None, typer.Option(metavar="CMD", help="Must pass to close it.")]
MinPassed = Annotated[
    int | None, typer.Option(metavar="N", help="The fewest tests that must pass.")
]
Kind = Annotated[
    WorkKind | None, typer.Option(help="It decides which proof closes it. By default, a feature.")
]
KnownFailures = Annotated[
    bool, typer.Option("--known-failures", help="Tests that fail today may go on failing.")
]
Strict = Annotated[
    bool, typer.Option("--strict", help="Hold it if no test notices some changed function.")
]
Tests = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE[=DEST]", help="Your own test. The check runs with your copy."),
]
SealedTests = Annotated[
    list[str] | None,
    typer.Option(metavar="FILE[=DEST]", help="Your own test, which the receiver never sees."),
]


@app.command()
def new(
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    to: Annotated[str, typer.Option(metavar="NAME", help="The dialog that will owe it.")],
    due: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A span such as 2h or 3d, or a date.")
    ] = None,
    check: Check = None,
    min_passed: MinPassed = None,
    after: Annotated[list[str] | None, typer.Option(metavar="ID", help="A prerequisite.")] = None,
    kind: Kind = None,
    known_failures: KnownFailures = False,
    strict: Strict = False,
    test: Tests = None,
    sealed: SealedTests = None,
    agent: Annotated[
        str | None, typer.Option(metavar="NAME", help="The client that a worker for it runs.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Open a contract.

    Example: mesh contract new --to api --due 2h --check "pytest -q" "Orders accept a coupon"
    """
    workspace = open_workspace()
    caller = identify(workspace)
    terms = opening.Terms(check, min_passed, kind, known_failures, strict, test or (), sealed or ())
    contract = opening.open_contract(workspace, caller, to, text, terms, due, after or (), agent)
    for doubt in opening.doubts(workspace, caller, contract):
        warn(doubt)
    print_contract(workspace, contract, as_json)


@app.command()
def amend(
    contract_id: Id,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="A new request.")] = None,
    check: Check = None,
    min_passed: MinPassed = None,
    kind: Kind = None,
    known_failures: KnownFailures = False,
    strict: Strict = False,
    test: Tests = None,
    sealed: SealedTests = None,
    as_json: AsJson = False,
) -> None:
    """Change the request, the check or the tests of a contract that you gave.

    Example: mesh contract amend cnt_0a1b2c3d --sealed tests/test_coupon.py
    """
    workspace = open_workspace()
    terms = opening.Terms(check, min_passed, kind, known_failures, strict, test or (), sealed or ())
    contract = opening.amend(workspace, identify(workspace), contract_id, text, terms)
    print_contract(workspace, contract, as_json)


@app.command("list")
def list_contracts(
    everything: Annotated[bool, typer.Option("--all", help="Closed contracts too.")] = False,
    ready: Annotated[
        bool, typer.Option("--ready", help="Only those that can be taken on now.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List the open contracts of every dialog.

    Example: mesh contract list --all
    """
    workspace, moment = open_workspace(), now()
    caller = identify(workspace)
    viewer = caller.viewer(workspace)
    if everything:
        note_all_landed(workspace)
        found = [c for c in workspace.state.contracts.values() if viewer.sees(c.owner)]
    else:
        found = [c for c in visible_contracts(workspace, viewer).values() if c.is_open]
    listed = by_urgency(found)
    if ready:
        listed = commands.ready_among(workspace, caller, listed)
    problems = all_problems(workspace, viewer)
    if as_json:
        rows = [contract_json(workspace, contract, moment) for contract in listed]
        emit({"contracts": rows, "problems": [problem_json(problem) for problem in problems]})
        return
    nothing = "No contracts." if everything else "No open contracts."
    if ready:
        nothing = "No contract is ready to be taken on."
    table([contract_row(workspace, contract) for contract in listed] or [[nothing]])
    for problem in undismissed(workspace, problems, None):
        if not workspace.state.deliveries.is_silenced(problem.id, None, moment):
            warn(str(problem))


@app.command()
def show(contract_id: Id, as_json: AsJson = False) -> None:
    """Show a contract's terms and history.

    Example: mesh contract show cnt_0a1b2c3d
    """
    workspace = open_workspace()
    caller = identify(workspace)
    contract = find_contract(workspace, contract_id, caller.viewer(workspace))
    print_contract(workspace, contract, as_json)
    if not as_json:
        for line in sealed_for(workspace, caller, contract):
            say(f"  | {line}")
        if contract.deadline:
            say(f"  deadline: {contract.deadline.astimezone():%Y-%m-%d %H:%M %Z}")
        say("")
        if diff := diff_lines(contract, _DIFF_LINES):
            say("".join(f"  {line}\n" for line in diff))
        table(
            [
                (f"{e.at.astimezone():%Y-%m-%d %H:%M}", f"{e.who} {e.what}")
                for e in contract.history
            ],
            "  ",
        )


@app.command()
def accept(contract_id: Id, as_json: AsJson = False) -> None:
    """Tell the giver that this dialog will do it.

    Example: mesh contract accept cnt_0a1b2c3d
    """
    _move(contract_id, Status.ACCEPTED, None, as_json)


@app.command()
def decline(contract_id: Id, reason: Reason = None, as_json: AsJson = False) -> None:
    """Tell the giver that this dialog won't do it.

    Example: mesh contract decline cnt_0a1b2c3d --reason "billing owns coupons"
    """
    _move(contract_id, Status.DECLINED, reason, as_json)


@app.command()
def done(
    contract_id: Id,
    note: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The result, for the giver.")
    ] = None,
    untested: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="Why no test can show it. Its giver then decides."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say that it is done. With a check, it closes only if runs show the work.

    Example: mesh contract done cnt_0a1b2c3d
    """
    workspace = open_workspace()
    with working("Waiting for the check"):
        contract = commands.finish(
            workspace, identify(workspace), contract_id, commands.WAIT_SECONDS, note, untested
        )
    print_contract(workspace, contract, as_json)
    judgement = check_standing(workspace, contract)
    verdict = judgement and judgement.verdict
    run = judgement.run if judgement else None
    if not as_json and run and run.exit_code and contract.status is Status.OUTSTANDING:
        say("\n".join(f"  | {line}" for line in run.output.splitlines()[-15:]))
    if not as_json and verdict is Verdict.REFUTED:
        say(f"  {how_to_dispute(contract)}")
    if not as_json and verdict is Verdict.UNVERIFIED:
        step = progress(workspace, contract)
        say(f"  It is still open ({step}). Both parties will be told the check's result.")
    if verdict is Verdict.REFUTED:
        raise typer.Exit(1)
    raise typer.Exit(0 if contract.status is Status.CONSUMED else 3)


@app.command()
def dispute(
    contract_id: Id,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What is wrong, and why.")],
    as_json: AsJson = False,
) -> None:
    """Say that a test or the request is wrong. Its giver amends, approves or reopens it.

    Example: mesh contract dispute cnt_0a1b2c3d --reason "test_tax wants 19%, the request 20%"
    """
    workspace = open_workspace()
    print_contract(
        workspace, commands.dispute(workspace, identify(workspace), contract_id, reason), as_json
    )


@app.command()
def approve(contract_id: Id, as_json: AsJson = False) -> None:
    """Close a held or disputed contract that you gave, having reviewed it.

    Example: mesh contract approve cnt_0a1b2c3d
    """
    workspace = open_workspace()
    print_contract(
        workspace, review(workspace, identify(workspace), contract_id, Review.APPROVED), as_json
    )


@app.command()
def reopen(contract_id: Id, reason: Reason = None, as_json: AsJson = False) -> None:
    """Send a held or closed contract back to its receiver.

    Example: mesh contract reopen cnt_0a1b2c3d --reason "fix the test, don't skip it"
    """
    workspace = open_workspace()
    contract = review(workspace, identify(workspace), contract_id, Review.REOPENED, reason)
    print_contract(workspace, contract, as_json)


@app.command()
def restore(contract_id: Id, as_json: AsJson = False) -> None:
    """Bring back done work whose worktree is gone, in a new one.

    Example: mesh contract restore cnt_0a1b2c3d
    """
    from mesh.workers.worktrees import restore_worktree

    workspace = open_workspace()
    contract = find_contract(workspace, contract_id, identify(workspace).viewer(workspace))
    checkout = restore_worktree(workspace, contract)
    emit({"checkout": checkout}) if as_json else say(f"Its work is in {checkout} again.")


@app.command()
def reassign(
    contract_id: Id,
    to: Annotated[str, typer.Option(metavar="NAME", help="The dialog that will owe it.")],
    as_json: AsJson = False,
) -> None:
    """Ask another dialog instead.

    Example: mesh contract reassign cnt_0a1b2c3d --to billing
    """
    workspace = open_workspace()
    contract = commands.reassign(workspace, identify(workspace), contract_id, to)
    if doubt := unattended(workspace, contract.receiver):
        warn(doubt)
    print_contract(workspace, contract, as_json)


@app.command()
def extend(contract_id: Id, due: Due, as_json: AsJson = False) -> None:
    """Move the deadline. A span counts from now.

    Example: mesh contract extend cnt_0a1b2c3d --due 1d
    """
    workspace = open_workspace()
    print_contract(
        workspace, commands.extend(workspace, identify(workspace), contract_id, due), as_json
    )


@app.command()
def cancel(contract_id: Id, reason: Reason = None, as_json: AsJson = False) -> None:
    """Withdraw a contract that this dialog gave.

    Example: mesh contract cancel cnt_0a1b2c3d
    """
    _move(contract_id, Status.CANCELLED, reason, as_json)


def _move(contract_id: str, status: Status, reason: str | None, as_json: bool) -> None:
    workspace = open_workspace()
    moved = commands.move(workspace, identify(workspace), contract_id, status, reason)
    print_contract(workspace, moved, as_json)
