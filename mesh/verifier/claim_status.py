"""Where a claim or a contract's check stands, from the runs so far. Nothing runs here."""

import os
from dataclasses import replace

from mesh.verifier.note_claims import NoteClaim
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status, WorkKind
from scanner.dialogs.directory import Dialog
from scanner.proofs import Judgement, Run, Snapshot, Verdict


def standing(workspace: Workspace, filed: NoteClaim, trees: Trees) -> Judgement:
    from verify.verdicts import judge

    if filed.dialog and filed.dialog.host:
        check = workspace.state.evidence.checks.get(filed.id)
        verdict = check.verdict if check else Verdict.UNVERIFIED
        return Judgement(verdict, check.reason if check else None, host=filed.dialog.host)
    runs = workspace.state.evidence.runs_of(filed.id)
    if not runs or not filed.place:
        return Judgement(Verdict.UNVERIFIED)
    if not os.path.isdir(filed.place.checkout):
        reason = f"the checkout {filed.place.checkout} is gone. Make the claim in one that exists."
        return Judgement(Verdict.UNVERIFIABLE, reason)
    borrowed = filed.claim.command is None
    tree = None if filed.claim.commit else trees.of(filed.place.checkout)
    judgement = judge(filed.claim, runs, tree, borrowed=borrowed)
    if judgement.verdict is Verdict.VERIFIED and tree is None and not filed.claim.commit:
        return Judgement(Verdict.STALE, "it passed, but today's tree is unknown", judgement.run)
    return judgement


def distrust(workspace: Workspace, *projects: str | None) -> str | None:
    """Say why nothing may run unasked for ``projects``, if that is so."""
    for project in projects:
        if project is None:
            return "not trusted: no session has been seen in its project. Run `mesh trust` there."
        if project in workspace.state.evidence.trust:
            continue
        if far := next((d for d in workspace.state.directory.of_project(project) if d.host), None):
            advice = f"The person must run `mesh trust --dialog {far.name}` here"
            return f"not trusted: {far.name} is on the host {far.host}. {advice}"
        return f"not trusted: the person must run `mesh trust` in {project}"
    return None


def venue(contract: Contract) -> Dialog | None:
    """Return the dialog in whose checkout the contract's check runs."""
    return contract.owed_by[0] if contract.owed_by else None


def start_of(workspace: Workspace, contract: Contract) -> Snapshot | None:
    """Return the tree that the contract's work began from."""
    dialog, state = venue(contract), workspace.state
    starts = {
        state.directory.get(key): kept
        for key, kept in state.evidence.starts.get(contract.key, {}).items()
    }
    if dialog is None or dialog in starts:
        return starts.get(dialog)
    main = starts.get(state.directory.at(dialog.project))
    if main is None or dialog.checkout == dialog.project:
        return main
    if not main.dirty:
        return replace(main, nested=None)
    # A new worktree has none of the main checkout's uncommitted files, nor its submodules.
    return Snapshot(main.head, f"{main.head}^{{tree}}", main.head) if main.head else None


def has_own_start(workspace: Workspace, contract: Contract) -> bool:
    """A worktree that came later has only the main checkout's."""
    state = workspace.state
    kept = state.evidence.starts.get(contract.key, {})
    return venue(contract) in map(state.directory.get, kept)


def passes_already(workspace: Workspace, contract: Contract) -> Run | None:
    """Return the run in which the check passed before any work was done."""
    start = start_of(workspace, contract)
    is_feature = contract.kind is WorkKind.FEATURE
    run = (
        workspace.state.evidence.run_at_start(contract, start.tree)
        if start and is_feature
        else None
    )
    if run is None or run.exit_code != 0 or run.failed or run.obstacle or run.selects_nothing:
        return None
    return run if (run.passed or 0) >= (contract.min_passed or 0) else None


def fails_already(workspace: Workspace, contract: Contract) -> tuple[str, ...]:
    """Return the tests that failed before any work was done, unless the giver has excused them."""
    checked = workspace.state.evidence.start_checks.get(contract.key)
    is_current = checked is not None and checked.terms == contract.proof_terms
    return checked.failing if checked and is_current and not contract.known_failures else ()


def doubt_about_sealed(workspace: Workspace, contract: Contract) -> str | None:
    checked = workspace.state.evidence.start_checks.get(contract.key)
    return checked.sealed if checked and checked.terms == contract.proof_terms else None


def check_distrust(workspace: Workspace, contract: Contract) -> str | None:
    """The check is one project's words, run in another: the person must trust both."""
    parties = (
        contract.asker or contract.opener,
        contract.opener or contract.asker,
        venue(contract),
    )
    return distrust(workspace, *(party.project if party else None for party in parties))


def check_standing(workspace: Workspace, contract: Contract) -> Judgement | None:
    """Return the verdict on a contract's check, or nothing if it has none."""
    if not contract.check:
        return None
    if contract.unread and contract.held:
        return Judgement(Verdict.UNVERIFIABLE, contract.held)
    if proof := contract.current_proof:
        run = None if proof.origin else workspace.state.evidence.runs.get(proof.run)
        return Judgement(proof.verdict, proof.reason, run, proof.origin)
    if (dialog := venue(contract)) and dialog.host:
        return Judgement(Verdict.UNVERIFIED, host=dialog.host)
    if contract.status is Status.DELIVERED and (reason := check_distrust(workspace, contract)):
        return Judgement(Verdict.UNVERIFIABLE, reason)
    return Judgement(Verdict.UNVERIFIED)
