"""``mesh claims``, ``mesh verify`` and ``mesh check``."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from mesh.cli.terminal import COLOURS, AsJson, emit, open_workspace, say, warn, working
from mesh.dialogs.caller import Caller, identify
from mesh.reports.as_json import claim_json, fact_json, problem_json
from mesh.verifier.claim_status import standing
from mesh.verifier.claim_targets import choose, contracts_among, facts_of
from mesh.verifier.note_claims import NoteClaim
from mesh.verifier.note_facts import JudgedFact
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.errors import BadInput
from scanner.hashing import short_hash
from scanner.problems import Problem
from scanner.proofs import Judgement, Verdict
from scanner.text.quote import one_line
from scanner.text.secrets import mask
from verify.run.request import Consent
from verify.verdicts import FAILING

Judged = list[tuple[NoteClaim, Judgement]]
Force = Annotated[bool, typer.Option("--force", help="Run again even if an equal run exists.")]
Junit = Annotated[Path | None, typer.Option(metavar="FILE", help="Write a JUnit report here.")]

_OUTPUT_LINES = 15


def claims(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE]...")] = None,
    as_json: AsJson = False,
) -> None:
    """List claims with their verdicts, and run nothing. By default, this dialog's claims.

    Example: mesh claims HANDOFF.md
    """
    workspace = open_workspace()
    caller, trees = identify(workspace), Trees(workspace)
    found, problems = choose(workspace, caller, files or [])
    judged = [(filed, standing(workspace, filed, trees)) for filed in found]
    _report(judged, facts_of(workspace, caller, files or []), problems, as_json)


def verify(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[FILE|ID]...")] = None,
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Run only the N riskiest.")
    ] = None,
    force: Force = False,
    junit: Junit = None,
    as_json: AsJson = False,
) -> None:
    """Re-run the commands behind claims in a clean copy. By default, this dialog's claims.

    Example: mesh verify HANDOFF.md --junit report.xml
    """
    from mesh.verifier.sample import by_risk

    workspace = open_workspace()
    caller = identify(workspace)
    if junit:
        caller.require_own_file(junit)
    contracts, others = contracts_among(workspace, caller, targets or [])
    rechecked = _recheck(workspace, caller, contracts) if contracts else []
    if contracts and not others:
        _conclude(rechecked, [], [], junit, as_json)
    found, problems = choose(workspace, caller, others)
    if problems and not found:
        raise BadInput("\n".join(map(str, problems)))
    found = by_risk(workspace, found)[:sample] if sample else found
    facts = facts_of(workspace, caller, others)
    _conclude(rechecked + _run(workspace, caller, found, force), facts, problems, junit, as_json)


def check(
    command: Annotated[list[str], typer.Argument(metavar="-- CMD")],
    force: Force = False,
    junit: Junit = None,
    as_json: AsJson = False,
) -> None:
    """Run one command in a clean copy of this checkout.

    Example: mesh check -- python -m pytest -q
    """
    from verify.commands.grammar import check_claim

    workspace = open_workspace(scan=False)
    caller = identify(workspace)
    if junit:
        caller.require_own_file(junit)
    text = mask(command[0] if len(command) == 1 else " ".join(map(_shell_word, command)))
    cwd = os.path.relpath(Path.cwd().resolve(), caller.place.checkout)
    claim = check_claim(text, cwd=None if cwd == "." else cwd)
    claim_id = f"clm_{short_hash(caller.place.checkout, cwd, text, length=10)}"
    filed = NoteClaim(claim_id, claim, None, caller.known_dialog(workspace), caller.place)
    judged = _run(workspace, caller, [filed], force, Consent.TO_COMMAND)
    _conclude(judged, [], [], junit, as_json)


def _shell_word(word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and name.isidentifier():
        return f"{name}={shlex.quote(value)}"
    return word if word == "&&" else shlex.quote(word)


def _recheck(workspace: Workspace, caller: Caller, contracts: list[Contract]) -> Judged:
    from mesh.merging.recheck import recheck

    with working("Verifying"):
        return [recheck(workspace, caller, contract) for contract in contracts]


def _run(
    workspace: Workspace,
    caller: Caller,
    found: list[NoteClaim],
    force: bool,
    consent: Consent = Consent.TO_CLAIMS,
) -> Judged:
    from mesh.verifier.execute import verify_claims

    if workspace.awaits_trust(caller.place.project):
        warn("The [verify] settings in .mesh.toml count once the person has run `mesh trust`.")
    with working("Verifying"):
        return verify_claims(workspace, found, caller, force, consent)


def _conclude(
    judged: Judged,
    facts: list[JudgedFact],
    problems: list[Problem],
    junit: Path | None,
    as_json: bool,
) -> None:
    if junit:
        from verify.junit import report

        rows = [(filed.file or "check", filed.claim, judgement) for filed, judgement in judged]
        try:
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_text(report(rows), encoding="utf-8")
        except OSError as error:
            raise BadInput(f"can't write {junit}: {error.strerror}. Name another file.") from None
    _report(judged, facts, problems, as_json, with_output=True)
    verdicts = {judgement.verdict for _, judgement in judged}
    if verdicts & FAILING:
        raise typer.Exit(1)
    raise typer.Exit(3 if Verdict.UNVERIFIABLE in verdicts or problems else 0)


def _report(
    judged: Judged,
    facts: list[JudgedFact],
    problems: list[Problem],
    as_json: bool,
    with_output: bool = False,
) -> None:
    if as_json:
        rows = [claim_json(*pair) for pair in judged]
        emit(
            {
                "claims": rows,
                "facts": [fact_json(fact) for fact in facts],
                "problems": [problem_json(problem) for problem in problems],
            }
        )
        return
    printed = set()
    for filed, judgement in judged:
        verdict, run = judgement.verdict, judgement.run
        say(f"{verdict:<12}  {one_line(filed.claim.text, 200)}", COLOURS.get(verdict))
        details = [judgement.reason, filed.file and f"{filed.id}  {filed.file}:{filed.claim.line}"]
        if with_output and run and run.exit_code and run.id not in printed:
            printed.add(run.id)
            details += [f"| {line}" for line in run.output.splitlines()[-_OUTPUT_LINES:]]
        for line in filter(None, details):
            say(f"{'':14}{line}")
    for fact in facts:
        verdict = fact.judgement.verdict
        say(f"{verdict:<12}  {one_line(fact.fact.text, 200)}", COLOURS.get(verdict))
        say(f"{'':14}{fact.judgement.reason}\n{'':14}fact  {fact.file}:{fact.fact.line}")
    for problem in problems:
        warn(str(problem))
    if not (judged or facts):
        say("No claims.")
