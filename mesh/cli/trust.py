"""``mesh trust``."""

import json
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
from mesh.dialogs.caller import identify
from mesh.verifier.asker import Asker
from mesh.verifier.execute import obtain_run
from mesh.verifier.grant_trust import grant, grant_autonomy, trial_claim
from mesh.verifier.needs import missing_sandbox
from mesh.verifier.queue import start_verifier
from mesh.workspace import Workspace
from mesh.workspace.supervision import call_supervisor
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Claim, Judgement, Run, Verdict
from scanner.text.quote import one_line
from verify.verdicts import judge

_NETWORK = "verify.network"
_EXPOSES = (
    "With the network, a run can reach the internet and every service on this machine, your\n"
    "development databases among them, even for code that nobody has run yet. It gets the\n"
    "session's variables, but for credentials. Your files stay out of its reach."
)


def trust(
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw the trust.")] = False,
    allow: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Also allow this exact command.")
    ] = None,
    network: Annotated[
        bool,
        typer.Option("--network", help="Let runs reach the network and this machine's services."),
    ] = False,
    work_from: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME|all", help="Have agents here carry out its contracts unasked."),
    ] = None,
    land: Annotated[
        bool | None, typer.Option("--land/--no-land", help="Land proved work without asking.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=64, help="Start up to N headless workers at a time."),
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
    if revoke and (work_from or network or land or workers):
        raise BadInput("--revoke withdraws everything, so it can't go with a further grant.")
    givers = [giver if giver == "all" else directory.require(giver).id for giver in work_from or ()]
    weakened = workspace.unconfirmed_guards(dialog.project)
    if revoke:
        workspace.record(records.Distrusted(dialog.project))
    else:
        more = {"verify.allow": allow} if allow else {}
        more |= _with_network(dialog, not as_json) if network else {}
        grant(workspace, dialog.project, more)
    if givers:
        workspace.record(records.MandateGiven(dialog.project, tuple(givers)))
    if not revoke:
        grant_autonomy(workspace, dialog.project, land, workers)
    if as_json:
        emit({"project": dialog.project, "trusted": not revoke})
    elif revoke:
        say(f"Nothing runs unasked in {dialog.project} any more.")
    elif dialog.host:
        say(f"Trusted {dialog.name} on {dialog.host}: the checks that it asks for may run here.")
    else:
        _print_grants(workspace, dialog.project, work_from or [])
        for edit in weakened:
            say(f"  Confirmed an agent's change: {edit.setting} = {json.dumps(edit.written)}")
        if no_sandbox := missing_sandbox(workspace, [dialog.project]):
            warn(no_sandbox)
        elif is_interactive() and (claim := trial_claim(workspace, dialog)):
            try_out(workspace, dialog, claim, may_ask=True)
    start_verifier(workspace)
    call_supervisor(workspace)


def _print_grants(workspace: Workspace, project: str, work_from: list[str]) -> None:
    evidence = workspace.state.evidence
    say(f"Trusted {project}: its checks may run unasked{where_checks_run(workspace, project)}.")
    for key, value in evidence.trust[project].settings.items():
        say(f"  {key} = {json.dumps(value, ensure_ascii=False)}")
    if work_from:
        whose = "every dialog" if "all" in work_from else ", ".join(work_from)
        say(f"  Its agents are told to carry out the contracts of {whose}.")
    granted = evidence.grant_of(project)
    if granted.land:
        say("  Proved work lands by itself.")
    if granted.workers:
        say(f"  Up to {granted.workers} workers run at a time, on your client's account.")
    if granted.workers and project not in evidence.mandates:
        say("  Only your own contracts get one, until you name an agent with --work-from.")


def where_checks_run(workspace: Workspace, project: str) -> str:
    is_off = workspace.settings_of(project).verify.sandbox == "off"
    return ", with your permissions" if is_off else ", in a sandbox"


def try_out(
    workspace: Workspace, dialog: Dialog, claim: Claim, may_ask: bool, is_quiet: bool = False
) -> Judgement:
    """Find what a clean copy lacks now, rather than in a false alarm later."""
    place = Place(dialog.checkout, dialog.project)
    offered: set[str] = set()
    while True:
        with working(f"Trial run: {claim.command}"):
            run = obtain_run(workspace, claim, place, Asker(), force=True)
        judgement = judge(claim, [run], None)
        if not is_quiet:
            _print_trial(claim, judgement)
        accepted = _offer(run, offered) if may_ask else {}
        if may_ask and run.needs_network and _NETWORK not in offered:
            offered.add(_NETWORK)
            say(_EXPOSES)
            if typer.confirm("Let this project's runs reach the network?"):
                accepted |= _with_network(dialog, may_speak=False)
        if not accepted:
            return judgement
        grant(workspace, dialog.project, accepted)


def _print_trial(claim: Claim, judgement: Judgement) -> None:
    """Nobody has claimed that it passes, so a failure is only information."""
    if judgement.verdict is Verdict.REFUTED:
        say(f"Trial run of {claim.command}: it fails already. Only new failures will count")
    else:
        say(f"Trial run of {claim.command}: {judgement.verdict}", COLOURS.get(judgement.verdict))
    say(f"  {judgement.reason}")


def _with_network(dialog: Dialog, may_speak: bool) -> dict[str, list[str]]:
    """Return the grant of the network, with what tells the tests which services are theirs."""
    from verify.run.service_settings import find_service_settings

    if may_speak:
        say(_EXPOSES)
    found = find_service_settings(Path(dialog.checkout), os.environ)
    files = [name for name in found.files if _may_copy(name)]
    return {_NETWORK: ["true"], "verify.pass_env": found.variables, "verify.copy_ignored": files}


def _may_copy(name: str) -> bool:
    question = f"The ignored {one_line(name)} may name your test services. Copy it into runs?"
    if is_interactive():
        return typer.confirm(question, default=True)
    # Without it, the tests might fall back on the development database.
    if "test" in Path(name).name:
        warn(f"The ignored {name} is now copied into runs, since it may name your test services.")
        return True
    warn(f"If the ignored {name} names your test services, add it to verify.copy_ignored.")
    return False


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
