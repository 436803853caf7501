"""Put a contract to the proof engine: at its opening, and when it is delivered."""

from collections.abc import Iterator
from dataclasses import fields, replace

from mesh.verifier.asker import Asker
from mesh.verifier.claim_status import start_of, venue
from mesh.verifier.closing import Decision, Fate, History, decide
from mesh.verifier.execute import record_run
from mesh.verifier.labs import given_tests, lab_for, run_check, sealed_tests
from mesh.verifier.own_work import Base, own_base
from mesh.workspace import Workspace
from mesh.workspace.sealed import keep_result
from mesh.workspace.snapshots import kept_snapshot, open_shadow
from scanner.contracts.model import Contract, Review, WorkKind
from scanner.errors import BadInput
from scanner.journal import records
from scanner.proofs import CodeFinding, Outcome, ProofReport, Snapshot, Strength, Verdict
from scanner.text.secrets import mask
from verify.files.roles import Role, role_of
from verify.proof import engine
from verify.proof.head_and_base import run_base
from verify.proof.results import failing
from verify.proof.sealed import SealedTests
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
    run, old_failures, on_sealed = None, set[str](), None
    try:
        with open_shadow(workspace, dialog.checkout, filter(None, [start])) as shadow:
            lab, tree = lab_for(workspace, shadow, contract, asker), start.tree if start else "HEAD"
            run = run_base(lab, tree, contract.check)
            old_failures = failing(run) - set(run.flaky)
            if given := given_tests(workspace, contract):
                run = lab.run(tree, replace(lab.request, once=True), given)
            if sealed := sealed_tests(workspace, contract):
                on_sealed = _try_sealed(SealedTests(lab, tree, sealed))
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
    workspace.record(records.StartChecked(*checked, failing=names, sealed=on_sealed))
    workspace.announce()


def _try_sealed(tests: SealedTests) -> str | None:
    try:
        failed = tests.run().failed
    except BadInput as error:
        return f"its sealed tests show nothing: {error}"
    return None if failed else "its sealed tests pass already, so they can't show the work"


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
            sealed=sealed_tests(workspace, contract),
            tries_new_tests=contract.kind is WorkKind.TESTS,
            has_submodule_edits=bool(start.nested) and start.nested != today.nested,
        )
        proof = engine.prove(lab_for(workspace, base.shadow, contract, asker), question)
        history = _history(workspace, contract, base, today)
        proof = _with_earlier_findings(proof, history.findings)
        decision = decide(contract, proof, history)
        diff = _diff_for_review(base, today, proof) if decision.fate is Fate.HELD else ""
        work = base.work(today, dialog, proof.changes.names)
    if proof.run:
        record_run(workspace, proof.run)
    if proof.sealed:
        keep_result(workspace.home, contract, sorted(proof.sealed.failed), proof.sealed.run.output)
    if decision.fate in (Fate.CLOSED, Fate.HELD, Fate.UNVERIFIABLE):
        yield records.WorkDelivered(contract.key, contract.delivery, work)
    yield _record(contract, decision, proof.run.id if proof.run else "", proof, diff)


def _is_strict(workspace: Workspace, contract: Contract) -> bool:
    parties = (contract.asker, venue(contract))
    return contract.strict or any(workspace.settings_for(one).contracts.strict for one in parties)


def _history(workspace: Workspace, contract: Contract, base: Base, today: Snapshot) -> History:
    reopened = [event.at for event in contract.history if event.kind == Review.REOPENED]
    proofs = workspace.state.proofs.get(contract.key, ())
    since = [(p, p.report) for p in proofs if p.report and (not reopened or p.at > reopened[-1])]
    amended = max(e.at for e in contract.history if e.kind in ("opened", "amended"))
    return History(
        any(proof.is_sent_back and report.tests.failing_before for proof, report in since),
        _lacks_new_work(contract, base, today),
        base.others,
        tuple(one for proof, report in since if proof.is_held for one in report.findings),
        sum(bool(r.sealed and r.sealed.failed) for proof, r in since if proof.at > amended),
    )


def _with_earlier_findings(proof: engine.Proof, earlier: tuple[CodeFinding, ...]) -> engine.Proof:
    """Add the findings that held the contract before. They stay until the giver decides."""
    findings = {(f.kind, f.file, f.text): f for f in (*earlier, *proof.report.findings)}
    return replace(proof, report=replace(proof.report, findings=tuple(findings.values())))


def _lacks_new_work(contract: Contract, base: Base, today: Snapshot) -> bool:
    """Whether rejected work is unchanged. For code, an edit of documents or comments is none."""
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
    """Keep only the start of each list, since every session reads the journal."""
    lists = {
        one.name: getattr(report.tests, one.name)[:_MOST_LISTED]
        for one in fields(report.tests)
        # A landing needs to know all that a reviewer has approved.
        if one.name not in ("changed", "skipped", "removed")
    }
    return replace(
        report,
        tests=replace(report.tests, **lists),
        untested=report.untested[:_MOST_LISTED],
        untried=report.untried[:_MOST_LISTED],
        findings=report.findings[:_MOST_LISTED],
    )
