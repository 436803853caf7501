"""``mesh verify CONTRACT_ID``: run a contract's check where its work now is."""

from mesh.dialogs.caller import Caller
from mesh.merging.landed import note_all_landed
from mesh.merging.target import target_of
from mesh.verifier.asker import asker_of
from mesh.verifier.claim_status import check_distrust, venue
from mesh.verifier.labs import run_check
from mesh.verifier.main_checks import check_on_main
from mesh.verifier.note_claims import NoteClaim
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.proofs import Judgement, Verdict
from verify.commands.grammar import check_claim


def recheck(
    workspace: Workspace, caller: Caller, contract: Contract
) -> tuple[NoteClaim, Judgement]:
    """Run its check: on main if it has landed, else in its receiver's checkout."""
    dialog = venue(contract)
    if not (dialog and contract.check) or dialog.host:
        raise BadInput(f"{contract.id} has no check, or no checkout on this host to run it in.")
    note_all_landed(workspace)
    is_on_main = workspace.state.merges.on_main(contract) is not None
    place = Place(dialog.project if is_on_main else dialog.checkout, dialog.project)
    filed = NoteClaim(
        contract.id, check_claim(contract.check, contract.min_passed), None, dialog, place
    )
    if not caller.is_person and (why := check_distrust(workspace, contract)):
        return filed, Judgement(Verdict.UNVERIFIABLE, why)
    if is_on_main:
        tip = target_of(workspace, dialog.project).tip
        return filed, check_on_main(workspace, contract, dialog.project, tip, asker_of(caller))
    return filed, run_check(workspace, contract, asker_of(caller))
