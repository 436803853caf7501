"""The tools. A docstring is what the model reads, and results have the keys of ``--json``."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from mesh.briefing import mailbox
from mesh.briefing.compose import verdicts_on
from mesh.contracts import commands
from mesh.contracts.review import review
from mesh.contracts.steps import find_contract
from mesh.contracts.write_note import require_text
from mesh.mcp.tool_call import as_data, call
from mesh.reports.as_json import claim_json, contract_json, fact_json, problem_json
from mesh.reports.overview import visible_contracts
from mesh.search.find_notes import find_notes
from mesh.verifier.claim_status import check_standing, standing
from mesh.verifier.claim_targets import choose, facts_of
from mesh.verifier.execute import verify_claims
from mesh.verifier.note_claims import claims_in
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace, now
from scanner.contracts.graph import by_urgency
from scanner.contracts.model import Contract, Review, Status
from scanner.errors import BadInput
from scanner.proofs import Judgement
from scanner.text.quote import printable

Json = dict[str, Any]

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
) -> Json:
    """List the open contracts that this dialog gave or owes, soonest deadline first, and the
    names of the dialogs that it can ask."""
    with call() as (workspace, caller):
        dialog = caller.dialog(workspace)
        own = (
            contract
            for contract in visible_contracts(workspace).values()
            if contract.is_open and dialog in (contract.asker, *contract.owed_by)
        )
        found = [find_contract(workspace, id)] if id else by_urgency(own)
        rows = [contract_json(workspace, contract, now()) for contract in found[:_MOST_ROWS]]
        others = [d.name for d in workspace.dialogs if d.group == dialog.group and d != dialog]
        return _result(contracts=rows, more=len(found) - len(rows), dialogs=others)


def open_contract(
    to: Annotated[str, Field(description="The dialog that will owe it.")],
    text: Annotated[str, Field(description="What is to be delivered.")],
    due: Annotated[str, Field(description=_WHEN)],
    check: Annotated[
        str | None,
        Field(description="A test, lint, type or build command that must pass to close it."),
    ] = None,
    min_passed: Annotated[int | None, Field(description="The fewest tests that must pass.")] = None,
    after: Annotated[Sequence[str], Field(description="Ids of its prerequisites.")] = (),
    strict: Annotated[bool, Field(description="Hold it unless the check failed before.")] = False,
    tests: Annotated[
        Sequence[str], Field(description="Your own tests for the check, each FILE or FILE=DEST.")
    ] = (),
) -> Json:
    """Ask another dialog for something by a deadline. Its session is told, and woken if idle."""
    with call() as (workspace, caller):
        contract = commands.open_contract(
            workspace,
            caller,
            to,
            due,
            text,
            check,
            min_passed,
            after,
            strict=strict,
            tests=tests,
            folder=Path(caller.place.checkout),
        )
        warnings = commands.doubts(workspace, caller, contract)
        return _contract(workspace, contract) | _result(warnings=warnings)


def update_contract(
    id: Annotated[str, Field(description="The contract's id.")],
    action: Literal["accept", "decline", "done", "extend", "cancel", "approve", "reopen"],
    reason: Annotated[str | None, Field(description="Why, for decline, cancel and reopen.")] = None,
    due: Annotated[str | None, Field(description=f"For extend. {_WHEN}")] = None,
    note: Annotated[str | None, Field(description="For done: the result, for the giver.")] = None,
) -> Json:
    """Accept, decline or finish (done) a contract that this dialog owes, or extend, cancel,
    approve or reopen one that it gave.
    With a check, done waits for a run in a clean copy: only status `consumed` means
    closed, and a failure comes back with its output."""
    with call() as (workspace, caller):
        if action == "done":
            contract = commands.finish(workspace, caller, id, commands.WAIT_SECONDS, note)
        elif action in _REVIEWS:
            contract = review(workspace, caller, id, _REVIEWS[action], reason)
        elif action != "extend":
            contract = commands.move(workspace, caller, id, _STATUSES[action], reason)
        elif due:
            contract = commands.extend(workspace, caller, id, due)
        else:
            raise BadInput(f"extend needs `due`. {_WHEN}")
        return _contract(workspace, contract)


def verify(
    targets: Annotated[
        Sequence[str],
        Field(description="Claim ids or paths of notes. By default, all of this dialog's claims."),
    ] = (),
) -> Json:
    """Re-run the commands behind claims such as "22 tests pass" in a clean copy, and return each
    verdict with its reason. Use it before building on another session's word. It runs only in
    projects that the person has trusted."""
    with call() as (workspace, caller):
        checkout = caller.place.checkout
        named = [t if t.startswith("clm_") else os.path.join(checkout, t) for t in targets]
        found, problems = choose(workspace, caller, named)
        judged = verify_claims(workspace, found, caller.is_person)
        claims = [claim_json(*pair) | {"output": _output(pair[1])} for pair in judged]
        facts = [fact_json(fact) for fact in facts_of(workspace, caller, named)]
        return _result(
            claims=claims, facts=facts, problems=[problem_json(problem) for problem in problems]
        )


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
                "claims": _claims(workspace, hit.file, trees),
            }
            for hit in found.hits
        ]
        return _result(hits=hits, mode=found.mode)


def propose_memory(
    text: Annotated[str, Field(description="The rule, decision or fact, in a sentence or two.")],
) -> Json:
    """Propose something to be remembered across sessions. It counts only once the person has
    approved it, which no tool can do: tell them to run `mesh memory pending`."""
    from mesh.governance.memory import proposals

    with call() as (workspace, caller):
        candidates = proposals.propose(workspace, caller, text)
        keys = ("id", "type", "text", "refused")
        return _result(candidates=[{key: getattr(c, key) for key in keys} for c in candidates])


def _result(**values: object) -> Json:
    return dict(as_data(values))


def _contract(workspace: Workspace, contract: Contract) -> Json:
    output = _output(check_standing(workspace, contract))
    return _result(contract=contract_json(workspace, contract, now()), output=output)


def _claims(workspace: Workspace, file: str, trees: Trees) -> list[Json]:
    note = workspace.catalog.note(file)
    return [
        {"id": f.id, "text": f.claim.text, "verdict": standing(workspace, f, trees).verdict}
        for f in (claims_in(workspace, note) if note else [])[:_MOST_ROWS]
    ]


def _output(judgement: Judgement | None) -> list[str]:
    """Return the last lines of a failed run."""
    run = judgement.run if judgement else None
    return run.output.splitlines()[-_OUTPUT_LINES:] if run and run.exit_code else []
