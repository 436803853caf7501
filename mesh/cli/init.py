"""``mesh init``."""

import os
import shutil
from pathlib import Path
from typing import Annotated

import typer

from mesh.agents import AGENTS
from mesh.agents.agent import Agent, Extras
from mesh.cli.install import install_for, offer_extras
from mesh.cli.terminal import AsJson, emit, is_interactive, open_workspace, say, warn
from mesh.cli.trust import try_out, where_checks_run
from mesh.dialogs.caller import Caller, identify
from mesh.reports.as_json import claim_json
from mesh.runtime.home import Home
from mesh.verifier.grant_trust import grant, grant_autonomy
from mesh.verifier.needs import missing_sandbox
from mesh.verifier.note_claims import NoteClaim
from mesh.verifier.queue import start_verifier
from mesh.verifier.usual_checks import usual_checks
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import GitError, git, why_git_is_too_old
from scanner.hashing import short_hash
from scanner.journal import records
from scanner.proofs import Judgement, Verdict
from verify.commands.grammar import check_claim

_MANDATE = "Should agents here carry out your other sessions' contracts without asking you first?"


_WORKERS_OFFERED = 2
_WORKERS = (
    f"May we start up to {_WORKERS_OFFERED} headless workers for them, each in a worktree of its "
    "own? They use your client's account."
)
_LANDING = "Should proved work land on main by itself?"


def init(
    yes: Annotated[
        bool, typer.Option("--yes", "-y", help="Ask nothing, and grant agents nothing extra.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Set up your agents and this project, and try its checks.

    It installs the hooks, joins and trusts the project, and offers the extras. It is safe to run
    again.

    Example: mesh init
    """
    workspace = open_workspace()
    caller = identify(workspace)
    caller.require_person("run `mesh init`")
    _require_a_project(caller)
    if not yes and (as_json or not is_interactive()):
        raise BadInput("it asks questions, so it needs a terminal. With --yes it asks none.")

    if caller.place.is_git and (old := why_git_is_too_old()):
        warn(f"{old}.")
    present = _present(workspace.home)
    agents = [agent for agent in present if _set_up(agent, workspace.home, not yes, as_json)]
    if not present:
        warn(
            "found no Claude Code, Codex or Gemini CLI. `mesh install --agent NAME` adds one later."
        )

    dialog = caller.dialog(workspace)
    is_trusted = _trust(workspace, dialog, may_ask=not yes)
    if not as_json:
        state = "Its checks may run unasked." if is_trusted else "Nothing runs here unasked."
        say(f"\nThis checkout is the dialog {dialog.name}. {state}")
    no_sandbox = missing_sandbox(workspace, [dialog.project]) if is_trusted else None
    judged = []
    if no_sandbox:
        warn(no_sandbox)
    elif is_trusted:
        judged = _try_checks(workspace, dialog, not yes, as_json)
    start_verifier(workspace)
    if as_json:
        found = {"agents": [agent.name for agent in agents], "dialog": dialog.name}
        emit(found | {"claims": [claim_json(*pair) for pair in judged]})
    elif is_trusted and not no_sandbox:
        say(f"\n{_next_step([judgement.verdict for _, judgement in judged])}")
    if agents != present:
        raise typer.Exit(BadInput.exit_status)


def _require_a_project(caller: Caller) -> None:
    folder = Path(caller.place.checkout)
    if Path.home().resolve().is_relative_to(folder):
        raise BadInput(f"{folder} is no project. Run this in a project's own folder.")
    try:
        if caller.place.is_git:
            git(folder, os.environ, "rev-parse", "--git-dir")
    except GitError as error:
        advice = "`git status` there says how to put that right"
        raise BadInput(f"Git refuses {folder}: {error.cause.rstrip('.')}. {advice}.") from None


def _present(home: Home) -> list[Agent]:
    return [
        agent
        for agent in AGENTS.values()
        if shutil.which(agent.name) or agent.config_folder(home).is_dir()
    ]


def _set_up(agent: Agent, home: Home, may_ask: bool, is_quiet: bool) -> bool:
    """Install for one agent, and say whether that worked.

    The broken settings of one agent, perhaps long unused, don't hold up the rest.
    """
    try:
        extras = offer_extras(agent, home, Extras()) if may_ask else Extras()
        install_for(agent, home, extras, is_quiet)
    except (BadInput, OSError) as error:
        warn(f"{agent.title} wasn't set up: {error}")
        return False
    return True


def _trust(workspace: Workspace, dialog: Dialog, may_ask: bool) -> bool:
    """Trust the project, if it isn't trusted yet, and offer a mandate.

    Running this again must not confirm in passing what has changed in ``.mesh.toml`` since.
    """
    evidence, project = workspace.state.evidence, dialog.project
    if project not in evidence.trust:
        question = f"Let the checks of {project} run unasked{where_checks_run(workspace, project)}?"
        if may_ask and not typer.confirm(question, default=True):
            return False
        grant(workspace, project, {})
    elif workspace.awaits_trust(project) or workspace.unconfirmed_guards(project):
        warn(".mesh.toml has changed since you trusted this project. `mesh trust` applies it.")
    if may_ask and project not in evidence.mandates and typer.confirm(_MANDATE):
        workspace.record(records.MandateGiven(project, ("all",)))
    if may_ask and project in evidence.mandates and project not in evidence.grants:
        workers = _WORKERS_OFFERED if typer.confirm(_WORKERS) else 0
        grant_autonomy(workspace, project, typer.confirm(_LANDING), workers)
    return True


def _try_checks(
    workspace: Workspace, dialog: Dialog, may_ask: bool, is_quiet: bool
) -> list[tuple[NoteClaim, Judgement]]:
    place, judged = Place(dialog.checkout, dialog.project), []
    for command in usual_checks(workspace, place):
        claim = check_claim(command)
        filed = NoteClaim(f"clm_{short_hash(command, length=10)}", claim, None, dialog, place)
        judged.append((filed, try_out(workspace, dialog, claim, may_ask, is_quiet)))
    return judged


def _next_step(verdicts: list[Verdict]) -> str:
    if not verdicts:
        return "Found no check here. Try yours with `mesh check -- COMMAND`."
    if Verdict.UNVERIFIABLE not in verdicts:
        return "Start your agent here as usual. What it claims is now re-run like that."
    return "Deal with the causes above, then try again with `mesh check -- COMMAND`."
