"""Where a claim or a contract's check stands, from the runs so far. Nothing runs here."""

import os

from mesh.verification.filed import Filed
from mesh.verification.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts import Contract, Status
from scanner.dialogs import Dialog
from scanner.proofs import Judgement, Verdict


def standing(workspace: Workspace, filed: Filed, trees: Trees) -> Judgement:
    from verify.verdicts import judge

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
        if project not in workspace.state.evidence.trust:
            return f"not trusted: the person must run `mesh trust` in {project}"
    return None


def venue(contract: Contract) -> Dialog | None:
    """Return the dialog in whose checkout the contract's check runs."""
    return contract.owed_by[0] if contract.owed_by else None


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
    if proof := contract.current_proof:
        return Judgement(proof.verdict, proof.reason, workspace.state.evidence.runs.get(proof.run))
    if contract.status is Status.DELIVERED and (reason := check_distrust(workspace, contract)):
        return Judgement(Verdict.UNVERIFIABLE, reason)
    return Judgement(Verdict.UNVERIFIED)
