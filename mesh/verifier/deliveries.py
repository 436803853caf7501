"""Judge a delivered contract: run its check, then find out what the pass proves."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from mesh.verifier.asker import Asker
from mesh.verifier.check_runs import CheckRuns, TreeMoved
from mesh.verifier.claim_status import has_own_start, start_of, venue
from mesh.workspace import Workspace
from mesh.workspace.baselines import changed_tests
from mesh.workspace.snapshots import kept_snapshot, open_shadow
from scanner.contracts.model import Contract, Work
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Judgement, Run, Snapshot, Strength, Verdict
from scanner.text.secrets import mask
from verify.proof.assess import Assessment, Experiments, Outcome, has_failed
from verify.proof.changes import Changes, Comparison
from verify.proof.snapshots.base import older_fork, with_main
from verify.proof.snapshots.shadow import Shadow

_ATTEMPTS = 3
_LONGEST_DIFF = 4000
_MOST_NAMES = 200


@dataclass(frozen=True, slots=True)
class _Finding:
    outcome: Outcome
    changes: Changes = field(default_factory=Changes)
    diff: str = ""


@dataclass(frozen=True, slots=True)
class _Trees:
    shadow: Shadow
    start: Snapshot
    today: Snapshot


def prove(workspace: Workspace, contract: Contract, asker: Asker) -> None:
    """Run a delivered contract's check in its receiver's checkout, and record what it shows."""
    dialog = venue(contract)
    assert dialog and contract.check and contract.delivery
    judgement, today, finding = _judge(workspace, contract, asker)
    proof = records.DeliveryJudged(
        contract=contract.key,
        delivery=contract.delivery,
        check=contract.check,
        min_passed=contract.min_passed,
        run=judgement.run.id if judgement.run else "",
        verdict=judgement.verdict,
        reason=judgement.reason,
        changed_tests=tuple(changed_tests(workspace, contract, dialog.checkout)),
    )
    news: list[records.Record] = []
    if today and judgement.verdict is Verdict.VERIFIED:
        names = finding.changes.names if finding else []
        work = Work(today, tuple(names[:_MOST_NAMES]), dialog.id)
        news.append(records.WorkDelivered(contract.key, contract.delivery, work))
    workspace.record(*news, _with_finding(proof, finding) if finding else proof)
    workspace.announce()


def give_up(workspace: Workspace, contract: Contract, reason: str) -> None:
    """Record that a delivery couldn't be judged."""
    assert contract.check and contract.delivery
    terms = (contract.key, contract.delivery, contract.check, contract.min_passed)
    workspace.record(records.DeliveryJudged(*terms, "", Verdict.UNVERIFIABLE, reason, ()))
    workspace.announce()


def check_start(workspace: Workspace, contract: Contract, asker: Asker) -> None:
    """Run a new contract's check on its starting point, to learn whether it passes already."""
    dialog, run = venue(contract), None
    assert dialog and contract.check
    start = start_of(workspace, contract)
    try:
        runs = CheckRuns(workspace, contract, asker)
        today = kept_snapshot(workspace, dialog.checkout)
        with open_shadow(workspace, dialog.checkout, [start or today, today]) as shadow:
            run = runs.once(shadow.replacements(today.tree, (start or today).tree))
    except (OSError, BadInput, TreeMoved):
        # It is only advice. A delivery makes the runs that it needs.
        run = None
    tree, run_id = start.tree if start else "", run.id if run else None
    workspace.record(records.StartChecked(contract.key, contract.proof_terms, tree, run_id))
    workspace.announce()


def _judge(
    workspace: Workspace, contract: Contract, asker: Asker
) -> tuple[Judgement, Snapshot | None, _Finding | None]:
    """All runs must be of one tree. If it changes between them, begin again."""
    for _ in range(_ATTEMPTS):
        try:
            runs = CheckRuns(workspace, contract, asker)
            today = _snapshot(workspace, runs.checkout)
            judgement = runs.today()
            if judgement.verdict is not Verdict.VERIFIED or not contract.judged_by_runs:
                return judgement, today, None
            assert judgement.run
            return judgement, today, _examine(workspace, contract, runs, judgement.run, today)
        except TreeMoved:
            continue
        except (OSError, BadInput) as error:
            return Judgement(Verdict.UNVERIFIABLE, str(error)), None, None
    reason = "the files kept changing while the check ran. Say done again when they are still"
    return Judgement(Verdict.UNVERIFIABLE, reason), None, None


def _snapshot(workspace: Workspace, checkout: str) -> Snapshot | None:
    try:
        return kept_snapshot(workspace, checkout)
    except (OSError, BadInput):
        return None


def _examine(
    workspace: Workspace, contract: Contract, runs: CheckRuns, run: Run, today: Snapshot | None
) -> _Finding:
    start = start_of(workspace, contract)
    if start is None or today is None:
        return _Finding(Outcome(None, "its starting point couldn't be kept, so it can't be judged"))
    if today.tree == contract.rejected_tree:
        return _Finding(Outcome(None, "nothing has changed since it was reopened"))
    if start.nested and start.nested != today.nested:
        return _Finding(Outcome(None, "a submodule has changed, and its tests can't be put back"))
    try:
        with open_shadow(workspace, runs.checkout, [start, today]) as shadow:
            finding = _compare(workspace, contract, runs, run, _Trees(shadow, start, today))
    except OSError as error:
        return _Finding(Outcome(None, f"its starting point can't be read any more ({error})"))
    outcome = _by_strictness(workspace, contract, finding.outcome)
    return _Finding(outcome, finding.changes, finding.diff)


def _compare(
    workspace: Workspace, contract: Contract, runs: CheckRuns, run: Run, trees: _Trees
) -> _Finding:
    shadow, start, today = trees.shadow, trees.start, trees.today

    def run_on(tree: str) -> Run:
        known = workspace.state.evidence.run_at_start(contract, tree)
        return known or runs.once(shadow.replacements(today.tree, tree))

    older = None if has_own_start(workspace, contract) else older_fork(shadow, start, today)
    base = with_main(shadow, Path(runs.checkout), older or start, today)
    first = run_on(base)
    if older and not has_failed(first) and has_failed(run_on(start.tree)):
        reason = f"this worktree lacks commit {str(start.head)[:7]}, on which it failed. Merge that"
        return _Finding(Outcome(None, reason))
    comparison = Comparison(shadow, base, runs.terms([first, run]))
    changes = comparison.changes_to(today.tree, runs.is_not_work)
    old_names = [*shadow.names_in(base), *runs.given_names]
    experiments = Experiments(runs.judged, runs.once)
    assessment = Assessment(run, contract.min_passed or 0, changes, old_names, first, experiments)
    outcome = _by_own_work(workspace, contract, assessment.outcome(), today, first)
    names = [*changes.checking, *changes.silenced][:_MOST_NAMES]
    return _Finding(outcome, changes, shadow.patch(base, today.tree, names) if names else "")


def _by_own_work(
    workspace: Workspace, contract: Contract, outcome: Outcome, today: Snapshot, start: Run
) -> Outcome:
    """A check that was green before can't tell this contract's work from its prerequisite's."""
    was_green = start.exit_code == 0 and not contract.min_passed
    for name in contract.after if was_green else ():
        earlier = workspace.state.contract(name.lower())
        if earlier and earlier.work and earlier.work.snapshot.tree == today.tree:
            return Outcome(None, f"nothing has changed since {earlier.id} was done")
    return outcome


def _by_strictness(workspace: Workspace, contract: Contract, outcome: Outcome) -> Outcome:
    parties = (contract.asker, venue(contract))
    is_strict = contract.strict or any(workspace.settings_for(p).contracts.strict for p in parties)
    if outcome.strength is Strength.WEAK and is_strict:
        return Outcome(None, "it is strict, and the check passes without the change too")
    return outcome


def _with_finding(proof: records.DeliveryJudged, finding: _Finding) -> records.DeliveryJudged:
    fates = [f"{name} ({fate})" for name, fate in finding.changes.checking.items()]
    proof = replace(proof, changed_tests=tuple(fates[:_MOST_NAMES]))
    outcome = finding.outcome
    if outcome.strength:
        return replace(proof, strength=outcome.strength)
    diff = mask(finding.diff[: 2 * _LONGEST_DIFF])[:_LONGEST_DIFF].encode(errors="replace").decode()
    # To a program or a host that knows nothing of holding, this must not look like a pass.
    return replace(
        proof,
        verdict=Verdict.UNVERIFIABLE,
        reason=mask(f"the check passes, but {outcome.reason}"),
        is_held=True,
        diff=diff,
    )
