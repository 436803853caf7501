"""Run claims and checks one at a time, share equal runs, and journal the results."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mesh import __version__
from mesh.agents import AGENTS
from mesh.dialogs.caller import Caller
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import distrust
from mesh.verifier.note_claims import (
    NoteClaim,
    doubt_about_folder,
    trees_seen_passing,
    with_command,
)
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.files import locked, write_atomically
from scanner.journal import records
from scanner.proofs import Claim, Judgement, Run, Verdict
from verify.run.copy.clean_copy import plain_folder, sweep
from verify.run.copy.overlay import Replacement
from verify.run.plan import Plan, Request, RunConfig, make_plan
from verify.run.reuse import can_reuse, key_of
from verify.verdicts import judge

_OUTPUT_IN_JOURNAL = 2000
_KEPT_OUTPUTS = 100


def verify_claims(
    workspace: Workspace,
    claims: Sequence[NoteClaim],
    caller: Caller,
    force: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> list[tuple[NoteClaim, Judgement]]:
    """Verify for a caller who waits. Even with ``force``, an equal command runs only once."""
    judged, ran = [], set()
    for filed in claims:
        claim = with_command(workspace, filed)
        progress(f"Running {claim.command or claim.text}")
        key = (filed.place, claim.command, claim.cwd, claim.commit, claim.min_coverage is None)
        again = force and key not in ran
        ran.add(key)
        judged.append(
            (filed, verify_claim(workspace, filed, os.environ, caller=caller, force=again))
        )
    return judged


def verify_claim(
    workspace: Workspace,
    filed: NoteClaim,
    environ: Mapping[str, str],
    *,
    caller: Caller | None = None,
    force: bool = False,
) -> Judgement:
    claim, place = with_command(workspace, filed), filed.place
    if filed.dialog and filed.dialog.host:
        reason = f"it was made on the host {filed.dialog.host}. Run `mesh verify` there"
        return Judgement(Verdict.UNVERIFIABLE, reason)
    if not claim.command:
        reason = f"no command: put it beside the claim, or set verify.commands.{claim.kind}"
        return Judgement(Verdict.UNVERIFIABLE, reason)
    by_person = caller is not None and caller.is_person
    if not place or (not by_person and distrust(workspace, place.project)):
        return Judgement(
            Verdict.UNVERIFIABLE, distrust(workspace, place.project if place else None)
        )
    if doubt := doubt_about_folder(claim, place):
        return Judgement(Verdict.UNVERIFIABLE, doubt)
    confine = caller is not None and caller.is_sandboxed
    run = obtain_run(workspace, claim, place, environ, force=force, confine=confine)
    evidence, borrowed = workspace.state.evidence, filed.claim.command is None
    earlier = evidence.runs_of(filed.id)
    judgement = judge(claim, [*earlier, run], run.tree, borrowed=borrowed)
    is_news = not earlier or earlier[-1].id != run.id or filed.id in evidence.queue
    if filed.file and is_news:
        workspace.record(
            records.ClaimJudged(
                claim=filed.id,
                file=filed.file,
                dialog=filed.dialog.id if filed.dialog else None,
                text=claim.text,
                contracts=filed.contracts,
                run=run.id,
                borrowed=borrowed,
                verdict=judgement.verdict,
                reason=judgement.reason,
            )
        )
        workspace.announce()
    return replace(judgement, run=run)


def obtain_run(
    workspace: Workspace,
    claim: Claim,
    place: Place,
    environ: Mapping[str, str],
    *,
    force: bool = False,
    overlay: tuple[Replacement, ...] = (),
    once: bool = False,
    confine: bool = False,
) -> Run:
    """Return the run of ``claim``'s command on today's tree, making it if there is none."""
    home = workspace.home
    request, config = _request(workspace, claim, place, environ)
    confine = confine or request.for_sandboxed_agent
    request = replace(request, overlay=overlay, once=once, for_sandboxed_agent=confine)
    plan = _plan(request, config)
    if not force and (run := _earlier_run(workspace, plan)):
        return run
    known_runs = workspace.state.evidence.run_count
    with locked(home.run / "run.lock", timeout=-1):
        workspace.refresh()
        if workspace.state.evidence.run_count != known_runs:
            # Runs were made while we waited, and the tree may have moved on.
            plan = _plan(request, config)
            if not force and (run := _earlier_run(workspace, plan)):
                return run
        # Registered, so that the tests which we run can't pass for the person.
        with processes.registered(home, "verifier"), _unwinding_on_signals():
            run = _execute(request, config, plan)
        _keep_output(workspace, run)
        brief = replace(run, output=run.output[-_OUTPUT_IN_JOURNAL:])
        workspace.record(records.RunMade(brief))
    return run


def has_sandboxed_agent(workspace: Workspace, project: str) -> bool:
    """Whether any of the project's files may have been written from inside a sandbox."""
    if workspace.state.evidence.sandboxed.get(project):
        return True
    own = {dialog.id for dialog in workspace.state.directory.of_project(project)}
    return any(one.is_sandboxed and one.dialog in own for one in live_sessions(workspace.home))


def is_from_a_sandbox(workspace: Workspace, contract: Contract) -> bool:
    """Whether a sandboxed agent may have chosen its check, or given its tests."""
    givers = () if contract.by_person else filter(None, (contract.asker, contract.opener))
    return any(has_sandboxed_agent(workspace, giver.project) for giver in givers)


def plan_for(
    workspace: Workspace, claim: Claim, place: Place, environ: Mapping[str, str]
) -> Plan | None:
    return _plan(*_request(workspace, claim, place, environ))


def _request(
    workspace: Workspace, claim: Claim, place: Place, environ: Mapping[str, str]
) -> tuple[Request, RunConfig]:
    assert claim.command
    home, settings = workspace.home, workspace.settings_of(place.project)
    config = RunConfig(
        settings.verify,
        settings.limits,
        environ,
        cache=home.cache / "trees",
        scratch=plain_folder(home.cache) / "copies",
        release=__version__,
        private=(home.root, *(agent.config_folder(home) for agent in AGENTS.values())),
    )
    request = Request(
        Path(place.checkout),
        claim.command,
        claim.cwd,
        claim.commit,
        coverage=claim.min_coverage is not None,
        exclude=workspace.not_in_tree(place.checkout),
        claimed=claim.claimed,
        seen_passing=trees_seen_passing(workspace, place, claim),
        for_sandboxed_agent=has_sandboxed_agent(workspace, place.project),
    )
    return request, config


def _plan(request: Request, config: RunConfig) -> Plan | None:
    """If there can be no run, executing the request says why."""
    try:
        return make_plan(request, config)
    except (BadInput, OSError):
        return None


def _earlier_run(workspace: Workspace, plan: Plan | None) -> Run | None:
    with contextlib.suppress(OSError):
        run = workspace.state.evidence.reusable.get(key_of(plan)) if plan else None
        if run and plan and can_reuse(run, plan):
            return run
    return None


def _execute(request: Request, config: RunConfig, plan: Plan | None) -> Run:
    # A run that is reused needs none of this code.
    from verify.runs import execute

    sweep(config.scratch)
    try:
        return execute(request, config, plan)
    finally:
        # A signal can come just as a copy is being made or removed.
        sweep(config.scratch)


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Let a caller that is told to end remove its copy first."""
    is_main = threading.current_thread() is threading.main_thread()
    endings = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    unhandled = [ending for ending in endings if signal.getsignal(ending) == signal.SIG_DFL]
    for ending in unhandled:
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        for ending in unhandled:
            signal.signal(ending, signal.SIG_DFL)


def _keep_output(workspace: Workspace, run: Run) -> None:
    with contextlib.suppress(OSError):
        path = workspace.home.output_of(run.id)
        write_atomically(path, run.output)
        # After the clock was set back, the newest file looks the oldest.
        others = sorted(set(path.parent.iterdir()) - {path}, key=os.path.getmtime)
        for old in others[: 1 - _KEPT_OUTPUTS]:
            old.unlink()
