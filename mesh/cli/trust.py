"""``mesh trust``."""

import json
import os
from typing import Annotated

import typer

from mesh.cli.terminal import COLOURS, AsJson, emit, is_interactive, open_workspace, say, working
from mesh.dialogs.caller import identify
from mesh.verifier.execute import obtain_run
from mesh.verifier.grant_trust import grant, trial_claim
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Claim, Judgement, Run
from scanner.text.quote import one_line
from verify.verdicts import judge


def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Also allow this exact command.")
    ] = None,
    work_from: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|all", help="Have agents here carry out its contracts unasked."),
    ] = None,
    name: Annotated[
        str | None,
        typer.Option("--dialog", metavar="NAME", help="Trust that dialog's project instead."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Let this project's checks run unasked. At a terminal, make a trial run.

    Example: mesh trust --allow "./scripts/test"
    """
    workspace = open_workspace()
    caller = identify(workspace)
    caller.require_person("trust a project or allow a command")
    dialog = workspace.state.directory.require(name) if name else caller.dialog(workspace)
    directory = workspace.state.directory
    if revoke and work_from:
        raise BadInput("--revoke withdraws every mandate too, so it can't go with --work-from.")
    givers = [giver if giver == "all" else directory.require(giver).id for giver in work_from or ()]
    weakened = workspace.unconfirmed_guards(dialog.project)
    if revoke:
        workspace.record(records.Distrusted(dialog.project))
    else:
        grant(workspace, dialog.project, {"verify.allow": allow} if allow else {})
    if givers:
        workspace.record(records.MandateGiven(dialog.project, tuple(givers)))
    if as_json:
        emit({"project": dialog.project, "trusted": not revoke})
    elif revoke:
        say(f"Nothing runs unasked in {dialog.project} any more.")
    elif dialog.host:
        say(f"Trusted {dialog.name} on {dialog.host}: the checks that it asks for may run here.")
    else:
        say(f"Trusted {dialog.project}: its checks may run unasked, with your permissions.")
        for key, value in workspace.state.evidence.trust[dialog.project].settings.items():
            say(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
        if work_from:
            whose = "every dialog" if "all" in work_from else ", ".join(work_from)
            say(f"  Its agents are told to carry out the contracts of {whose}.")
        for edit in weakened:
            say(f"  Confirmed an agent's change: {edit.setting} = {json.dumps(edit.written)}")
        if is_interactive() and (claim := trial_claim(workspace, dialog)):
            try_out(workspace, dialog, claim, may_ask=True)
    start_verifier(workspace)


def try_out(
    workspace: Workspace, dialog: Dialog, claim: Claim, may_ask: bool, is_quiet: bool = False
) -> Judgement:
    """Find what a clean copy lacks now, rather than in a false alarm later."""
    place = Place(dialog.checkout, dialog.project)
    offered: set[str] = set()
    while True:
        with working(f"Trial run: {claim.command}"):
            run = obtain_run(workspace, claim, place, os.environ, force=True)
        judgement = judge(claim, [run], None)
        if not is_quiet:
            verdict = judgement.verdict
            say(f"Trial run of {claim.command}: {verdict}", COLOURS.get(verdict))
            say(f"  {judgement.reason}")
        accepted = _offer(run, offered) if may_ask else {}
        if not accepted:
            return judgement
        grant(workspace, dialog.project, accepted)


def _offer(run: Run, offered: set[str]) -> dict[str, list[str]]:
    variables = [name for name in run.missing_variables if name in os.environ]
    questions = [
        ("verify.copy_ignored", f, "Copy the ignored {} into runs?") for f in run.missing_files
    ]
    questions += [("verify.pass_env", name, "Pass the variable {} to runs?") for name in variables]
    accepted: dict[str, list[str]] = {}
    for setting, item, question in questions:
        if item not in offered and typer.confirm(question.format(one_line(item))):
            accepted.setdefault(setting, []).append(item)
        offered.add(item)
    return accepted
