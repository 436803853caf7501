"""``mesh prove``."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mesh.cli.terminal import (
    COLOURS,
    AsJson,
    emit,
    is_interactive,
    open_workspace,
    say,
    warn,
    working,
)
from mesh.dialogs.caller import Caller, identify
from mesh.reports.proofs import proof_json, proof_markdown
from mesh.verifier.asker import asker_of
from mesh.verifier.needs import missing_sandbox
from mesh.verifier.prove_checkout import adopt_settings, prove_checkout
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.proofs import Outcome
from scanner.text.quote import one_line
from verify.proof.engine import Proof
from verify.proof.wording import details
from verify.run.request import Consent

_EXIT_STATUSES = {Outcome.STRONG: 0, Outcome.WEAK: 0, Outcome.REFUTED: 1}
_UNPROVEN = 3
_MOST_NAMED = 10
_OUTPUT_LINES = 15
_QUESTION = (
    "There is no sandbox here. Run this project's tests with your own permissions, also on old "
    "and partly disabled code?"
)


def prove(
    base: Annotated[
        str | None,
        typer.Option(
            metavar="REF", help="Compare with where you left this, not the default branch."
        ),
    ] = None,
    check: Annotated[
        str | None, typer.Option(metavar="CMD", help="By default, the project's tests.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Hold it if no test notices some changed function.")
    ] = False,
    as_base: Annotated[
        bool, typer.Option("--ci", help="Take the settings and the check from --base's commit.")
    ] = False,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print it as Markdown.")] = False,
    as_json: AsJson = False,
) -> None:
    """Judge this checkout's change, test by test. Uncommitted files count too.

    Example: mesh prove --check "pytest -q"
    """
    if markdown and as_json:
        raise BadInput("--markdown and --json are two ways to print it. Choose one.")
    workspace = open_workspace(scan=False)
    caller = identify(workspace)
    cwd = os.path.relpath(Path.cwd().resolve(), caller.place.checkout)
    if as_base:
        if base is None or check:
            raise BadInput("--ci takes the check from --base. Give --base, and leave out --check.")
        check, is_strict = adopt_settings(workspace, caller, base)
        strict, cwd = strict or is_strict, "."
    elif workspace.awaits_trust(caller.place.project):
        warn("The [verify] settings in .mesh.toml count once the person has run `mesh trust`.")
    asker = asker_of(caller, _consent(workspace, caller))
    with working("Proving"):
        proof = prove_checkout(
            workspace, caller.place, asker, base, check, strict, None if cwd == "." else cwd
        )
    if as_json:
        emit(proof_json(proof.report))
    elif markdown:
        typer.echo(proof_markdown(proof.report))
    else:
        _print(proof)
    raise typer.Exit(_EXIT_STATUSES.get(proof.report.outcome, _UNPROVEN))


def _consent(workspace: Workspace, caller: Caller) -> Consent:
    may_ask = caller.is_person and is_interactive()
    if may_ask and missing_sandbox(workspace, [caller.place.project]):
        return Consent.TO_EXPERIMENTS if typer.confirm(_QUESTION, err=True) else Consent.TO_CLAIMS
    return Consent.TO_COMMAND


def _print(proof: Proof) -> None:
    report, run = proof.report, proof.run
    say(f"{report.outcome}: {one_line(report.reason)}", COLOURS.get(report.outcome))
    for line in details(report, _MOST_NAMED):
        say(f"  {one_line(line)}")
    if run:
        count = f"{run.passed} passed, " if run.passed is not None else ""
        say(f"  {run.command}: {count}against {report.base[:7]}, in {report.runs} runs")
    if run and run.exit_code and report.outcome in (Outcome.REFUTED, Outcome.UNVERIFIABLE):
        say("\n".join(f"  | {line}" for line in run.output.splitlines()[-_OUTPUT_LINES:]))
