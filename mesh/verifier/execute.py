"""Run claims and checks, share equal runs, and journal the results."""

import contextlib
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from mesh import __version__
from mesh.agents import AGENTS
from mesh.dialogs.caller import Caller
from mesh.runtime import processes
from mesh.runtime.sessions import live_sessions
from mesh.verifier.asker import Asker, asker_of
from mesh.verifier.claim_status import distrust
from mesh.verifier.note_claims import (
    NoteClaim,
    doubt_about_folder,
    trees_seen_passing,
    with_command,
)
from mesh.verifier.run_queue import Ticket, turn
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.files import keep_newest, write_atomically
from scanner.journal import records
from scanner.proofs import Claim, Judgement, Run, Verdict
from verify.run.copy.overlay import Replacement
from verify.run.copy.slots import plain_folder
from verify.run.plan import Plan, make_plan
from verify.run.request import Consent, Request, RunConfig
from verify.run.reuse import can_reuse, key_of
from verify.verdicts import judge

_OUTPUT_IN_JOURNAL = 2000
_KEPT_OUTPUTS = 100


def verify_claims(
    workspace: Workspace,
    claims: Sequence[NoteClaim],
    caller: Caller,
    force: bool = False,
    consent: Consent = Consent.TO_CLAIMS,
) -> list[tuple[NoteClaim, Judgement]]:
    """Verify for a caller who waits. Even with ``force``, an equal command runs only once."""
    judged, ran, asker = [], set(), asker_of(caller, consent)
    for filed in claims:
        claim = with_command(workspace, filed)
        key = (filed.place, claim.command, claim.cwd, claim.commit, claim.min_coverage is None)
        again = force and key not in ran
        ran.add(key)
        judged.append((filed, verify_claim(workspace, filed, asker, again)))
    return judged


def verify_claim(
    workspace: Workspace,
    filed: NoteClaim,
    asker: Asker,
    force: bool = False,
) -> Judgement:
    claim, place = with_command(workspace, filed), filed.place
    if filed.dialog and filed.dialog.host:
        reason = f"it was made on the host {filed.dialog.host}. Run `mesh verify` there"
        return Judgement(Verdict.UNVERIFIABLE, reason)
    if not claim.command:
        reason = f"no command: put it beside the claim, or set verify.commands.{claim.kind}"
        return Judgement(Verdict.UNVERIFIABLE, reason)
    if not place or (asker.consent is Consent.NONE and distrust(workspace, place.project)):
        return Judgement(
            Verdict.UNVERIFIABLE, distrust(workspace, place.project if place else None)
        )
    if doubt := doubt_about_folder(claim, place):
        return Judgement(Verdict.UNVERIFIABLE, doubt)
    run = obtain_run(workspace, claim, place, asker, force=force)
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
    asker: Asker,
    *,
    force: bool = False,
    overlay: tuple[Replacement, ...] = (),
) -> Run:
    """Return the run of ``claim``'s command on today's tree, making it if there is none."""
    request, config = request_for(workspace, claim, place, asker)
    request = replace(request, overlay=overlay)
    plan = _plan(request, config)
    if not force and (run := _earlier_run(workspace, plan, asker)):
        return run
    known_runs = workspace.state.evidence.run_count
    with turn_for(workspace, place, asker, plan):
        workspace.refresh()
        if workspace.state.evidence.run_count != known_runs:
            # Runs were made while we waited, and the tree may have moved on.
            plan = _plan(request, config)
            if not force and (run := _earlier_run(workspace, plan, asker)):
                return run
        # A run that is reused needs none of this code.
        from verify.runs import execute

        run = execute(request, config, plan)
        record_run(workspace, run)
    return run


@contextlib.contextmanager
def turn_for(workspace: Workspace, place: Place, asker: Asker, plan: Plan | None) -> Iterator[None]:
    """Wait until the run may start. We register, so that no test can pass for the person."""
    home = workspace.home
    reaches_services = plan is not None and plan.reaches_services
    ticket = Ticket(place.project, _key(plan), reaches_services, asker.contract)
    with processes.registered(home, "run"), _unwinding_on_signals(), turn(home, ticket):
        yield


def record_run(workspace: Workspace, run: Run) -> None:
    """Journal it in brief, and keep its output beside the journal."""
    if run.id in workspace.state.evidence.runs:
        return
    with contextlib.suppress(OSError):
        path = workspace.home.output_of(run.id)
        write_atomically(path, run.output)
        keep_newest(path, _KEPT_OUTPUTS)
    brief = replace(run, output=run.output[-_OUTPUT_IN_JOURNAL:], tests={}, flaky=())
    workspace.record(records.RunMade(brief))


def has_sandboxed_agent(workspace: Workspace, project: str) -> bool:
    """Whether any of the project's files may have been written from inside a sandbox."""
    if workspace.state.evidence.sandboxed.get(project):
        return True
    own = {dialog.id for dialog in workspace.state.directory.of_project(project)}
    return any(one.is_sandboxed and one.dialog in own for one in live_sessions(workspace.home))


def for_contract(workspace: Workspace, contract: Contract, asker: Asker) -> Asker:
    """A sandboxed agent may have chosen its check, or given its tests."""
    givers = () if contract.by_person else filter(None, (contract.asker, contract.opener))
    is_sandboxed = any(has_sandboxed_agent(workspace, giver.project) for giver in givers)
    return replace(asker, is_sandboxed=asker.is_sandboxed or is_sandboxed, contract=contract.key)


def request_for(
    workspace: Workspace, claim: Claim, place: Place, asker: Asker
) -> tuple[Request, RunConfig]:
    assert claim.command
    home, settings = workspace.home, workspace.settings_of(place.project)
    config = RunConfig(
        settings.verify,
        settings.limits,
        asker.environ,
        cache=home.cache / "trees",
        scratch=plain_folder(home.cache) / "copies",
        release=__version__,
        private=(home.root, *(agent.config_folder(home) for agent in AGENTS.values())),
        is_sessions_environ=asker.is_in_project,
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
        for_sandboxed_agent=asker.is_sandboxed or has_sandboxed_agent(workspace, place.project),
        consent=asker.consent,
    )
    return request, config


def _plan(request: Request, config: RunConfig) -> Plan | None:
    """If there can be no run, executing the request says why."""
    try:
        return make_plan(request, config)
    except (BadInput, OSError):
        return None


def _key(plan: Plan | None) -> str | None:
    with contextlib.suppress(OSError):
        return key_of(plan) if plan else None
    return None


def _earlier_run(workspace: Workspace, plan: Plan | None, asker: Asker) -> Run | None:
    run = workspace.state.evidence.reusable.get(_key(plan) or "")
    if run and (run.exit_code or run.failed):
        # The cause of a failure may lie outside the files, and may have gone since.
        ended = datetime.fromisoformat(run.at).timestamp() + run.seconds * run.trials
        run = run if ended >= asker.since else None
    with contextlib.suppress(OSError):
        if run and plan and can_reuse(run, plan):
            return run
    return None


@contextlib.contextmanager
def _unwinding_on_signals() -> Iterator[None]:
    """Let a caller that is told to end clear its copy first."""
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
