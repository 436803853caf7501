"""Run a check on a tree that no checkout holds, such as a merge or main's latest commit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from mesh.verifier.asker import Asker
from mesh.verifier.execute import for_contract, obtain_run
from mesh.verifier.labs import given_tests
from mesh.workspace import Workspace
from mesh.workspace.snapshots import open_shadow
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Claim, Judgement, Verdict
from verify.commands.grammar import check_claim
from verify.proof.snapshots.branches import commit_of
from verify.proof.snapshots.shadow import Shadow
from verify.proof.snapshots.worktrees import checkout_in
from verify.run.copy.overlay import Replacement
from verify.verdicts import judge


def judge_tree(
    workspace: Workspace,
    shadow: Shadow,
    place: Place,
    tree: str,
    claim: Claim,
    asker: Asker,
    given: Sequence[Replacement] = (),
) -> Judgement:
    """The copy is made of the commit that ``place`` is on, and gets its dependencies."""
    head = commit_of(Path(place.checkout), asker.environ, "HEAD")
    if head is None:
        return Judgement(Verdict.UNVERIFIABLE, f"{place.checkout} has no commit")
    if moved := shadow.moved_submodules(head, tree):
        return Judgement(
            Verdict.UNVERIFIABLE,
            f"it needs another commit of the submodule {moved[0]} than {place.checkout} is on. "
            "Merge main into that checkout, and update its submodules",
        )
    files = {file.name: file for file in (*shadow.replacements(head, tree), *given)}
    claim = replace(claim, commit=head)
    run = obtain_run(workspace, claim, place, asker, overlay=tuple(files.values()))
    return judge(claim, [run], None)


def judge_contract_on(
    workspace: Workspace,
    shadow: Shadow,
    place: Place,
    tree: str,
    contract: Contract,
    asker: Asker,
) -> Judgement:
    assert contract.check
    claim = check_claim(contract.check, contract.min_passed)
    given = given_tests(workspace, contract)
    return judge_tree(
        workspace, shadow, place, tree, claim, for_contract(workspace, contract, asker), given
    )


def check_on_main(
    workspace: Workspace, contract: Contract, project: str, tip: str, asker: Asker
) -> Judgement:
    """Run a landed contract's check on main's commit ``tip``, and record the result."""
    try:
        place = Place(str(checkout_in(Path(project), asker.environ)), project)
        with open_shadow(workspace, place.checkout) as shadow:
            judgement = judge_contract_on(workspace, shadow, place, tip, contract, asker)
    except (OSError, BadInput) as error:
        judgement = Judgement(Verdict.UNVERIFIABLE, str(error))
    workspace.record(records.MainChecked(contract.key, tip, judgement.verdict, judgement.reason))
    workspace.announce()
    return judgement
