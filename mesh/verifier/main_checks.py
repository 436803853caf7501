"""Run a landed contract's check again on a later commit of main."""

from pathlib import Path

from mesh.verifier.asker import Asker
from mesh.verifier.execute import for_contract
from mesh.verifier.labs import open_lab
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Judgement, Outcome, Verdict
from verify.commands.grammar import check_claim
from verify.proof.engine import Question, prove
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.worktrees import checkout_in

_VERDICTS = {Outcome.REFUTED: Verdict.REFUTED, Outcome.UNVERIFIABLE: Verdict.UNVERIFIABLE}


def check_on_main(
    workspace: Workspace, contract: Contract, project: str, tip: str, asker: Asker
) -> Judgement:
    """Compare ``tip`` with the last commit on which the check held, and record the result."""
    try:
        judgement = _judged(workspace, contract, project, tip, asker)
    except (OSError, BadInput) as error:
        judgement = Judgement(Verdict.UNVERIFIABLE, str(error))
    workspace.record(records.MainChecked(contract.key, tip, judgement.verdict, judgement.reason))
    workspace.announce()
    return judgement


def _judged(
    workspace: Workspace, contract: Contract, project: str, tip: str, asker: Asker
) -> Judgement:
    on_main, checkout = (
        workspace.state.merges.on_main(contract),
        checkout_in(Path(project), asker.environ),
    )
    assert contract.check and on_main
    base = on_main.good if on_main.good != tip else commit_of(checkout, asker.environ, f"{tip}^")
    claim, place = check_claim(contract.check, contract.min_passed), Place(str(checkout), project)
    with open_shadow(workspace, place.checkout) as shadow:
        lab = open_lab(workspace, shadow, claim, place, for_contract(workspace, contract, asker))
        proof = prove(lab, Question(base or tip, tip, retries_old_tests=False, disables=False))
    if verdict := _VERDICTS.get(proof.report.outcome):
        return Judgement(verdict, proof.report.reason, proof.run)
    return Judgement(Verdict.VERIFIED, f"nothing has broken on main at {tip[:7]}", proof.run)
