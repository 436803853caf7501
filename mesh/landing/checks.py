"""Choose the checks that judge a landing, and the giver's tests that land with it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mesh.landing.results import Options
from mesh.merging.target import Target
from mesh.verifier.claim_status import check_distrust
from mesh.verifier.committed_settings import settings_at
from mesh.verifier.labs import given_tests, sealed_tests
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.dialogs.checkouts import Place
from scanner.errors import BadInput
from scanner.proofs import Outcome, Strength
from verify.proof.snapshots.branches import branch_of
from verify.proof.snapshots.shadow import Shadow
from verify.run.copy.overlay import Replacement


@dataclass(frozen=True, slots=True)
class Check:
    command: str
    min_passed: int | None = None
    contract: Contract | None = None
    """The first that asks for it."""
    is_guessed: bool = False
    can_stand_alone: bool = True
    """An agent's own can't, since it could name one that never fails."""


@dataclass(frozen=True, slots=True)
class GiversTests:
    given: tuple[Replacement, ...]
    sealed: tuple[Replacement, ...]


def checks_for(
    workspace: Workspace,
    shadow: Shadow,
    project: str,
    target: Target,
    options: Options,
    contracts: Sequence[Contract],
) -> list[Check]:
    """Return the target's own check, and the others besides. The person's replaces a guess."""
    own = _check_of_target(workspace, shadow, project, target)
    checks = [own] if own and not (own.is_guessed and options.check and options.is_attended) else []
    if options.check:
        checks.append(Check(options.check, can_stand_alone=options.is_attended))
    for contract in filter(was_run_to_its_end, contracts):
        if why := check_distrust(workspace, contract):
            raise BadInput(f"the check of {contract.id} is {why}")
        checks.append(Check(contract.check or "", contract.min_passed, contract))
    distinct: dict[str, Check] = {}
    for check in checks:
        first = distinct.setdefault(check.command, check)
        if check.contract:
            least = max(first.min_passed or 0, check.min_passed or 0) or None
            distinct[check.command] = replace(check, min_passed=least)
    return list(distinct.values())


def was_run_to_its_end(contract: Contract) -> bool:
    """Say whether its check and its giver's tests still count.

    Approving a dispute, a failed sealed test or a check that can't run sets them aside.
    """
    if not contract.check or contract.strength is not Strength.APPROVED:
        return bool(contract.check)
    report = contract.current_proof.report if contract.current_proof else None
    if report is None or (report.sealed and report.sealed.failed):
        return False
    return report.outcome not in (Outcome.UNVERIFIABLE, Outcome.REFUTED)


def givers_tests(workspace: Workspace, contracts: Sequence[Contract]) -> GiversTests:
    standing = list(filter(was_run_to_its_end, contracts))
    sealed = filter(None, (sealed_tests(workspace, contract) for contract in standing))
    return GiversTests(
        tuple(file for contract in standing for file in given_tests(workspace, contract)),
        tuple(file for tests in sealed for file in tests.files),
    )


def _check_of_target(
    workspace: Workspace, shadow: Shadow, project: str, target: Target
) -> Check | None:
    """Find the check in the target's files, so that a branch can't choose its own judge."""
    configured = workspace.settings_of(project).verify.commands.get("tests")
    # The project's settings are those of whichever branch its main checkout has.
    is_checked_out = not target.remote and branch_of(target.folder, os.environ) == target.branch
    if configured and is_checked_out:
        return Check(configured)
    committed = settings_at(shadow, target.tip, Place(str(target.folder), project))
    if named := committed.named_check or configured:
        return Check(named)
    return Check(committed.usual_check, is_guessed=True) if committed.usual_check else None
