"""Put a contract to the proof engine: at its opening, and when it is delivered."""

from collections.abc import Iterator
from dataclasses import fields, replace

from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import start_of, venue
from mesh.verifier.closing import Decision, Fate, History, decide
from mesh.verifier.execute import record_run
from mesh.verifier.labs import given_tests, lab_for, run_check
from mesh.verifier.own_work import Base, own_base
from mesh.workspace import Workspace
from mesh.workspace.snapshots import kept_snapshot, open_shadow
from scanner.contracts.model import Contract, Review, Work, WorkKind
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import Outcome, ProofReport, Snapshot, Strength, Verdict
from scanner.text.secrets import mask
from verify.files.roles import Role, role_of
from verify.proof import engine
from verify.proof.head_and_base import run_base
from verify.proof.results import failing
from verify.proof.syntax import means_the_same

_LONGEST_DIFF = 4000
_MOST_NAMES = 200
_MOST_LISTED = 50
_VERDICTS = {Fate.CLOSED: Verdict.VERIFIED, Fate.REFUTED: Verdict.REFUTED}


def prove(workspace: Workspace, contract: Contract, asker: Asker) -> None:
    """Judge a delivered contract in its receiver's checkout, and record what that shows."""
    start = start_of(workspace, contract)
    try:
        if start is None:
            news = [_without_a_start(workspace, contract, asker)]
        else:
            news = list(_judged(workspace, contract, start, asker))
    except (OSError, BadInput) as error:
        news = [_record(contract, Decision(Fate.UNVERIFIABLE, str(error)))]
    workspace.record(*news)
    workspace.announce()


def give_up(workspace: Workspace, contract: Contract, reason: str) -> None:
    """Record that a delivery couldn't be judged."""
    workspace.record(_record(contract, Decision(Fate.UNVERIFIABLE, reason)))
    workspace.announce()


def check_start(workspace: Workspace, contract: Contract, asker: Asker) -> None:
    """Run a new contract's check on its starting point, to tell its giver what fails there."""
    dialog, start = venue(contract), start_of(workspace, contract)
    assert dialog and contract.check
    run, old_failures = None, set[str]()
    try:
        with open_shadow(workspace, dialog.checkout, filter(None, [start])) as shadow:
            lab, tree = lab_for(workspace, shadow, contract, asker), start.tree if start else "HEAD"
            run = run_base(lab, tree, contract.check)
            old_failures = failing(run) - set(run.flaky)
            if given := given_tests(workspace, contract):
                run = lab.run(tree, replace(lab.request, once=True), given)
        record_run(workspace, run)
    except (OSError, BadInput):
        # It is only advice. A delivery makes the runs that it needs.
        run = None
    checked = (
        contract.key,
        contract.proof_terms,
        start.tree if start else "",
        run.id if run else None,
    )
    names = tuple(map(mask, sorted(old_failures)[:_MOST_LISTED]))
    workspace.record(records.StartChecked(*checked, failing=names))
    workspace.announce()


def _without_a_start(workspace: Workspace, contract: Contract, asker: Asker) -> records.Record:
    judgement = run_check(workspace, contract, asker)
    decision = Decision(Fate.UNVERIFIABLE, judgement.reason or "")
    if judgement.verdict is Verdict.REFUTED:
        decision = replace(decision, fate=Fate.REFUTED)
    elif judgement.verdict is Verdict.VERIFIED:
        decision = Decision(Fate.HELD, "the check passes, but no starting point was kept for it")
    return _record(contract, decision, judgement.run.id if judgement.run else "")


def _judged(
    workspace: Workspace, contract: Contract, start: Snapshot, asker: Asker
) -> Iterator[records.Record]:
    dialog = venue(contract)
    assert dialog and contract.delivery
    today = kept_snapshot(workspace, dialog.checkout)
    with own_base(workspace, contract, start, today) as base:
        question = engine.Question(
            base.commit,
            today.commit,
            strict=_is_strict(workspace, contract),
            given=given_tests(workspace, contract),
            tries_new_tests=contract.kind is WorkKind.TESTS,
            has_submodule_edits=bool(start.nested) and start.nested != today.nested,
        )
        proof = engine.prove(lab_for(workspace, base.shadow, contract, asker), question)
        decision = decide(contract, proof, _history(workspace, contract, base, today))
        diff = _diff_for_review(base, today, proof) if decision.fate is Fate.HELD else ""
    if proof.run:
        record_run(workspace, proof.run)
    if decision.fate in (Fate.CLOSED, Fate.HELD, Fate.UNVERIFIABLE):
        work = Work(today, tuple(proof.changes.names[:_MOST_NAMES]), dialog.id)
        yield records.WorkDelivered(contract.key, contract.delivery, work)
    yield _record(contract, decision, proof.run.id if proof.run else "", proof, diff)


def _is_strict(workspace: Workspace, contract: Contract) -> bool:
    parties = (contract.asker, venue(contract))
    return contract.strict or any(workspace.settings_for(one).contracts.strict for one in parties)


def _history(workspace: Workspace, contract: Contract, base: Base, today: Snapshot) -> History:
    reopened = [event.at for event in contract.history if event.kind == Review.REOPENED]
    was_told = any(
        proof.is_sent_back and proof.report and proof.report.tests.failing_before
        for proof in workspace.state.proofs.get(contract.key, ())
        if not reopened or proof.at > reopened[-1]
    )
    return History(was_told, _lacks_new_work(contract, base, today), base.others)


def _lacks_new_work(contract: Contract, base: Base, today: Snapshot) -> bool:
    """Editing a document or a comment doesn't answer the rejection of code."""
    if contract.rejected is None:
        return False
    shadow = base.shadow
    differences = shadow.differences(contract.rejected.tree, today.tree)
    if contract.kind in (WorkKind.DOCS, WorkKind.CHORE):
        return not differences
    for file in differences:
        old, new = (shadow.text(file.name, blob) or "" for blob in (file.old, file.new))
        if role_of(file.name) is not Role.DOCUMENT and not means_the_same(file.name, old, new):
            return False
    return True


def _diff_for_review(base: Base, today: Snapshot, proof: engine.Proof) -> str:
    names = [*(finding.file for finding in proof.report.findings), *proof.changes.fates]
    patch = base.shadow.patch(base.commit, today.tree, names[:_MOST_NAMES]) if names else ""
    return mask(patch[: 2 * _LONGEST_DIFF])[:_LONGEST_DIFF].encode(errors="replace").decode()


def _record(
    contract: Contract,
    decision: Decision,
    run: str = "",
    proof: engine.Proof | None = None,
    diff: str = "",
) -> records.DeliveryJudged:
    assert contract.check and contract.delivery
    fates = proof.changes.fates.items() if proof else ()
    strength = None
    if decision.fate is Fate.CLOSED and proof:
        is_strong = proof.report.outcome is Outcome.STRONG or bool(proof.noticing)
        strength = Strength.STRONG if is_strong else Strength.WEAK
    return records.DeliveryJudged(
        contract=contract.key,
        delivery=contract.delivery,
        check=contract.check,
        min_passed=contract.min_passed,
        run=run,
        # To a program or a host that knows nothing of holding, that must not look like a pass.
        verdict=_VERDICTS.get(decision.fate, Verdict.UNVERIFIABLE),
        reason=mask(decision.reason),
        changed_tests=tuple(f"{name} ({fate})" for name, fate in fates)[:_MOST_NAMES],
        strength=strength,
        is_held=decision.fate is Fate.HELD,
        is_sent_back=decision.fate is Fate.SENT_BACK,
        diff=diff,
        report=_shortened(proof.report) if proof else None,
    )


def _shortened(report: ProofReport) -> ProofReport:
    """The journal is read by every session, so it keeps only the start of each list."""
    lists = {
        one.name: getattr(report.tests, one.name)[:_MOST_LISTED] for one in fields(report.tests)
    }
    return replace(
        report,
        tests=replace(report.tests, **lists),
        untested=report.untested[:_MOST_LISTED],
        untried=report.untried[:_MOST_LISTED],
        findings=report.findings[:_MOST_LISTED],
    )
