"""The tools. A docstring is what the model reads, and results have the keys of ``--json``."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from mesh.briefing import mailbox
from mesh.briefing.compose import verdicts_on
from mesh.briefing.heard import mark_heard
from mesh.briefing.proof_words import how_to_dispute
from mesh.contracts import commands, opening
from mesh.contracts import send as messages
from mesh.contracts.review import review
from mesh.contracts.steps import find_contract
from mesh.contracts.write_note import require_text
from mesh.landing import land as landings
from mesh.landing.land_all import land_all
from mesh.mcp.tool_call import Json, call, result
from mesh.merging.conflicts import check_for_merges, find_conflicts
from mesh.merging.recheck import recheck
from mesh.merging.worktree_names import what_to_land
from mesh.reports.as_json import claim_json, conflict_json, contract_json, fact_json, problem_json
from mesh.reports.history import history
from mesh.reports.job import choose_report
from mesh.reports.job_pages import pull_request_text
from mesh.reports.note_verdicts import verdicts_json
from mesh.reports.overview import visible_contracts
from mesh.reports.proofs import proof_json
from mesh.reports.sealed_results import sealed_for
from mesh.search.find_notes import find_notes
from mesh.verifier.asker import asker_of
from mesh.verifier.claim_status import check_standing
from mesh.verifier.claim_targets import choose, contracts_among, facts_of
from mesh.verifier.execute import verify_claims
from mesh.verifier.prove_checkout import prove_checkout
from mesh.verifier.queue import start_verifier
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, now
from scanner.contracts.deadlines import parse_since
from scanner.contracts.graph import by_urgency
from scanner.contracts.model import Contract, Review, Status, WorkKind
from scanner.errors import BadInput
from scanner.proofs import Judgement
from scanner.text.quote import printable

_MOST_ROWS = 30
_OUTPUT_LINES = 30
_WHEN = "A span from now such as 2h or 3d, or a date such as 2027-01-08T18:00+09:00."
_REVIEWS = {"approve": Review.APPROVED, "reopen": Review.REOPENED}
_STATUSES = {"accept": Status.ACCEPTED, "decline": Status.DECLINED, "cancel": Status.CANCELLED}


def inbox() -> Json:
    """Show what awaits this dialog, most urgent first: refuted claims, contracts and messages."""
    with call() as (workspace, caller):
        dialog, trees = caller.dialog(workspace), Trees(workspace)
        notices = mailbox.inbox(workspace, dialog, now())
        mark_heard(workspace, caller, notices[:_MOST_ROWS])
        items = [
            {
                "id": notice.subject,
                "kind": notice.key.partition(":")[0],
                "text": printable(
                    notice.text
                    + (verdicts_on(workspace, notice.file, trees).text if notice.file else "")
                ),
            }
            for notice in notices[:_MOST_ROWS]
        ]
        return {"dialog": dialog.name, "items": items, "more": len(notices) - len(items)}


def list_contracts(
    id: Annotated[str | None, Field(description="Show just this one, even if closed.")] = None,
    ready: Annotated[bool, Field(description="Only those that you can take on now.")] = False,
) -> Json:
    """List the open contracts that this dialog gave or owes, soonest deadline first, and the
    names of the dialogs that it can ask."""
    with call() as (workspace, caller):
        dialog, viewer = caller.dialog(workspace), caller.viewer(workspace)
        own = (
            contract
            for contract in visible_contracts(workspace, viewer).values()
            if contract.is_open and dialog in (contract.asker, *contract.owed_by)
        )
        found = [find_contract(workspace, id, viewer)] if id else by_urgency(own)
        if ready:
            found = commands.ready_among(workspace, caller, found)
        rows = [contract_json(workspace, contract, now()) for contract in found[:_MOST_ROWS]]
        others = [d.name for d in workspace.dialogs if d.group == dialog.group and d != dialog]
        sealed = {"sealed_output": sealed_for(workspace, caller, found[0])} if id and found else {}
        return result(contracts=rows, more=len(found) - len(rows), dialogs=others, **sealed)


def open_contract(
    to: Annotated[str, Field(description="The dialog that will owe it.")],
    text: Annotated[str, Field(description="What is to be delivered.")],
    due: Annotated[str | None, Field(description=_WHEN)] = None,
    check: Annotated[
        str | None,
        Field(description="A test, lint, type or build command that must pass to close it."),
    ] = None,
    min_passed: Annotated[int | None, Field(description="The fewest tests that must pass.")] = None,
    after: Annotated[Sequence[str], Field(description="Ids of its prerequisites.")] = (),
    kind: Annotated[
        Literal["feature", "refactor", "tests", "docs", "chore"],
        Field(
            description="A feature or fix closes only if a test notices it. The others need less."
        ),
    ] = "feature",
    known_failures: Annotated[
        bool, Field(description="Tests that fail today may go on failing.")
    ] = False,
    strict: Annotated[
        bool, Field(description="Hold it if no test notices some changed function.")
    ] = False,
    tests: Annotated[
        Sequence[str], Field(description="Your own tests for the check, each FILE or FILE=DEST.")
    ] = (),
    sealed: Annotated[
        Sequence[str],
        Field(description="Untracked tests that the receiver never sees, each FILE or FILE=DEST."),
    ] = (),
    agent: Annotated[str | None, Field(description="The client that a worker runs.")] = None,
) -> Json:
    """Ask another dialog for something. Its session is told, and woken if idle. For a feature,
    first write a few tests from the request, edge cases included, and pass them as `sealed`:
    they catch work that is only half right."""
    with call() as (workspace, caller):
        proof = (check, min_passed, WorkKind(kind), known_failures, strict, tests, sealed)
        terms = opening.Terms(*proof, Path(caller.place.checkout))
        contract = opening.open_contract(workspace, caller, to, text, terms, due, after, agent)
        warnings = opening.doubts(workspace, caller, contract)
        return _contract(workspace, contract) | result(warnings=warnings)


def update_contract(
    id: Annotated[str, Field(description="The contract's id.")],
    action: Literal[
        "accept",
        "decline",
        "done",
        "dispute",
        "extend",
        "cancel",
        "approve",
        "reopen",
        "reassign",
        "amend",
    ],
    reason: Annotated[
        str | None, Field(description="Why, for decline, dispute, cancel and reopen.")
    ] = None,
    due: Annotated[str | None, Field(description=f"For extend. {_WHEN}")] = None,
    note: Annotated[str | None, Field(description="For done: the result, for the giver.")] = None,
    to: Annotated[str | None, Field(description="For reassign: who will owe it.")] = None,
    untested: Annotated[
        str | None, Field(description="For done: why no test can show it. The giver then decides.")
    ] = None,
    text: Annotated[str | None, Field(description="For amend: the new request.")] = None,
    check: Annotated[str | None, Field(description="For amend: the new check.")] = None,
    tests: Annotated[Sequence[str], Field(description="For amend: your new tests.")] = (),
    sealed: Annotated[Sequence[str], Field(description="For amend: new sealed tests.")] = (),
) -> Json:
    """Accept, decline or finish (done) a contract that this dialog owes, or dispute it if a test
    or the request is wrong. Extend, cancel, approve, reopen, reassign or amend one that it gave.
    With a check, done waits for its proof: only status `consumed` means closed."""
    with call() as (workspace, caller):
        if action == "done":
            contract = commands.finish(workspace, caller, id, commands.WAIT_SECONDS, note, untested)
        elif action == "dispute":
            contract = commands.dispute(workspace, caller, id, reason or "")
        elif action == "amend":
            folder = Path(caller.place.checkout)
            terms = opening.Terms(check, tests=tests, sealed=sealed, folder=folder)
            contract = opening.amend(workspace, caller, id, text, terms)
        elif action in _REVIEWS:
            contract = review(workspace, caller, id, _REVIEWS[action], reason)
        elif action == "reassign":
            receiver = require_text(to or "", "receiver's name, `to`,")
            contract = commands.reassign(workspace, caller, id, receiver)
        elif action != "extend":
            contract = commands.move(workspace, caller, id, _STATUSES[action], reason)
        elif due:
            contract = commands.extend(workspace, caller, id, due)
        else:
            raise BadInput(f"extend needs `due`. {_WHEN}")
        is_back = action == "done" and contract.is_open
        advice = {"advice": how_to_dispute(contract)} if is_back else {}
        return _contract(workspace, contract) | advice


def send(
    to: Annotated[str, Field(description="A dialog's name, or `all`.")],
    text: Annotated[str, Field(description="The message.")],
) -> Json:
    """Tell another dialog something. To ask for work, open a contract instead."""
    with call() as (workspace, caller):
        message = messages.send(workspace, caller, to, text)
        sent = {"id": message.id, "to": to, "file": message.file}
        return result(message=sent, warnings=messages.doubts(workspace, message))


def handoff(
    text: Annotated[str, Field(description="What is done, and what comes next.")],
    check: Annotated[str | None, Field(description="The command that proves it.")] = None,
) -> Json:
    """Leave a note that this dialog's next session starts with. Its claims are re-run."""
    with call() as (workspace, caller):
        path = messages.hand_off(workspace, caller, text, check)
        start_verifier(workspace)
        return result(handoff={"file": str(path)})


def log(
    since: Annotated[str, Field(description="A span back from now such as 12h, or a date.")] = "1d",
    dialog: Annotated[str | None, Field(description="Only what concerns this dialog.")] = None,
) -> Json:
    """Tell what was asked, done, refuted and handed off, oldest first."""
    with call() as (workspace, caller):
        about = workspace.state.directory.require(dialog) if dialog else None
        events = history(workspace, parse_since(since, now()), about, caller.viewer(workspace))
        latest = [asdict(event) for event in events[-_MOST_ROWS:]]
        return result(events=latest, more=len(events) - len(latest))


def report(
    id: Annotated[str | None, Field(description="Any contract of the job.")] = None,
    since: Annotated[
        str | None, Field(description="Or a span back from now; by default 1d.")
    ] = None,
) -> Json:
    """Sum up a job, riskiest first: what needs a decision, and each contract's proof, untested
    code, size, failed attempts, findings and approvals."""
    with call() as (workspace, caller):
        viewer = caller.viewer(workspace)
        contract = find_contract(workspace, id, viewer) if id else None
        return result(**asdict(choose_report(workspace, viewer, contract, since)))


def verify(
    targets: Annotated[
        Sequence[str],
        Field(
            description="Ids of claims or contracts, or notes. By default, this dialog's claims."
        ),
    ] = (),
) -> Json:
    """Re-run the commands behind claims such as "22 tests pass" in a clean copy, and return each
    verdict with its reason. Use it before building on another session's word. It runs only in
    projects that the person has trusted."""
    with call() as (workspace, caller):
        checkout = caller.place.checkout
        contracts, others = contracts_among(workspace, caller, targets)
        named = [t if t.startswith("clm_") else os.path.join(checkout, t) for t in others]
        found, problems = choose(workspace, caller, named) if named or not targets else ([], [])
        judged = verify_claims(workspace, found, caller)
        judged += [recheck(workspace, caller, contract) for contract in contracts]
        claims = [claim_json(*pair) | {"output": _output(pair[1])} for pair in judged]
        facts = [fact_json(fact) for fact in facts_of(workspace, caller, named)]
        return result(
            claims=claims, facts=facts, problems=[problem_json(problem) for problem in problems]
        )


def conflicts(
    run: Annotated[bool, Field(description="Also run the project's tests on each merge.")] = False,
) -> Json:
    """Find the worktrees of this project that won't merge with main or with each other."""
    with call() as (workspace, caller):
        check = check_for_merges(workspace, caller.place) if run else None
        found, doubts = find_conflicts(workspace, caller.place.project, check)
        return result(conflicts=[conflict_json(conflict) for conflict in found], warnings=doubts)


def prove(
    base: Annotated[str | None, Field(description="By default, the default branch.")] = None,
    check: Annotated[str | None, Field(description="By default, the project's tests.")] = None,
    strict: Annotated[
        bool, Field(description="Hold it if no test notices some changed function.")
    ] = False,
) -> Json:
    """Judge this checkout's change test by test: what it broke, which tests prove it, and which
    changed functions no test notices."""
    with call() as (workspace, caller):
        proof = prove_checkout(workspace, caller.place, asker_of(caller), base, check, strict)
        return result(**proof_json(proof.report))


def land(
    dialog: Annotated[str | None, Field(description="The worktree; by default this one.")] = None,
    check: Annotated[str | None, Field(description="A further command that must pass.")] = None,
    onto: Annotated[str | None, Field(description="The branch; by default main.")] = None,
    all: Annotated[bool, Field(description="Land all the project's proved work.")] = False,
) -> Json:
    """Merge a worktree's commits into main if that breaks nothing and holds no unfinished work.
    It works only where the person has allowed agents to land."""
    with call() as (workspace, caller):
        worktree, branch = what_to_land(workspace, caller, dialog)
        options = landings.options_for(workspace, caller, worktree.project, onto, check)
        options = replace(options, branch=branch, describe=partial(pull_request_text, workspace))
        if all:
            every = land_all(workspace, worktree.project, options)
            return result(landings=[landing.as_json() for landing in every])
        landing = landings.land(workspace, worktree, options)
        return result(**landing.as_json(), output=landing.output.splitlines())


def recall(
    query: Annotated[str, Field(description="A question or topic, in any language.")],
    k: Annotated[int, Field(ge=1, le=20, description="The most notes to return.")] = 5,
) -> Json:
    """Search the memory notes of this project and its contract partners, by meaning and by words.
    Returns each note's path, its best passage and the verdicts on its claims."""
    with call() as (workspace, caller):
        dialog, trees = caller.dialog(workspace), Trees(workspace)
        found = find_notes(workspace, dialog, require_text(query, "query"), k, wait=True)
        hits = [
            {
                "file": hit.file,
                "dialog": workspace.author_name(hit.file, hit.folder),
                "score": hit.score,
                "passage": hit.passage,
                **verdicts_json(workspace, hit.file, dialog, trees),
            }
            for hit in found.hits
        ]
        return result(hits=hits, mode=found.mode)


def _contract(workspace: Workspace, contract: Contract) -> Json:
    output = _output(check_standing(workspace, contract))
    return result(contract=contract_json(workspace, contract, now()), output=output)


def _output(judgement: Judgement | None) -> list[str]:
    """Return the last lines of a failed run."""
    run = judgement.run if judgement else None
    return run.output.splitlines()[-_OUTPUT_LINES:] if run and run.exit_code else []


READING = (inbox, list_contracts, recall, log, report)
WRITING = (open_contract, update_contract, send, handoff, verify, prove, conflicts, land)
