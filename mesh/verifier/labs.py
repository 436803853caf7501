"""Set the proof engine up with a project's settings, and with a contract's check and tests."""

from functools import partial

from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import venue
from mesh.verifier.execute import for_contract, obtain_run, request_for, turn_for
from mesh.verifier.usual_checks import usual_check
from mesh.workspace import Workspace
from mesh.workspace.acceptance import read_test
from mesh.workspace.sealed import sealed_tests_of
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.proofs import Claim, Judgement
from verify.commands.grammar import check_claim
from verify.proof.lab import Lab
from verify.proof.sealed import Sealed
from verify.proof.snapshots.shadow import Shadow
from verify.run.copy.overlay import Replacement
from verify.verdicts import judge


def open_lab(workspace: Workspace, shadow: Shadow, claim: Claim, place: Place, asker: Asker) -> Lab:
    request, config = request_for(workspace, claim, place, asker)
    return Lab(shadow, request, config, partial(turn_for, workspace, place, asker))


def lab_for(workspace: Workspace, shadow: Shadow, contract: Contract, asker: Asker) -> Lab:
    claim, place = _check_of(contract)
    return open_lab(workspace, shadow, claim, place, for_contract(workspace, contract, asker))


def run_check(workspace: Workspace, contract: Contract, asker: Asker) -> Judgement:
    """Run a contract's check on its receiver's files as they are, and compare it with nothing."""
    claim, place = _check_of(contract)
    asker, given = for_contract(workspace, contract, asker), given_tests(workspace, contract)
    return judge(claim, [obtain_run(workspace, claim, place, asker, overlay=given)], None)


def given_tests(workspace: Workspace, contract: Contract) -> tuple[Replacement, ...]:
    given = []
    for test in contract.acceptance_tests:
        content = read_test(workspace.home, test)
        if content is None:
            raise BadInput(f"our copy of the giver's {test.path} is gone or changed. Ask again")
        given.append(
            Replacement(test.path, content, "100755" if content[:2] == b"#!" else "100644")
        )
    return tuple(given)


def sealed_tests(workspace: Workspace, contract: Contract) -> Sealed | None:
    tests = sealed_tests_of(workspace.home, contract)
    if len(tests) < len(contract.sealed_tests):
        raise BadInput("our copy of a sealed test is gone. Its giver must amend the contract")
    files = tuple(Replacement(test.path, test.text.encode()) for test in tests)
    return Sealed(files, usual_check(workspace, _check_of(contract)[1])) if files else None


def _check_of(contract: Contract) -> tuple[Claim, Place]:
    dialog = venue(contract)
    assert dialog and contract.check
    return check_claim(contract.check, contract.min_passed), Place(dialog.checkout, dialog.project)
