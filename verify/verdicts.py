"""What the runs of a claim show about it."""

from collections.abc import Sequence
from dataclasses import replace

from scanner.proofs import Claim, Judgement, Run, Verdict

FAILING = frozenset((Verdict.REFUTED, Verdict.STALE))
"""Straight after a run, stale means regressed: the command fails today."""


_COUNTED_FROM = {
    "report": "counted from the runner's report",
    "printed": "counted from printed text",
}


def judge(
    claim: Claim, runs: Sequence[Run], tree: str | None, *, borrowed: bool = False
) -> Judgement:
    """Judge ``claim`` by its ``runs``, oldest first, with ``tree`` as today's tree."""
    if not runs:
        if claim.command is None and not borrowed:
            reason = "no command: name one beside the claim, or set verify.commands"
            return Judgement(Verdict.UNVERIFIABLE, reason)
        return Judgement(Verdict.UNVERIFIED, "not run yet")
    run = runs[-1]
    verdict, reason = _shown_by(claim, run, borrowed)
    has_regressed = False
    if claim.commit is None and verdict is not Verdict.UNVERIFIABLE:
        if verdict is Verdict.REFUTED and _held_on_another_tree(claim, runs, borrowed):
            has_regressed = True
            verdict, reason = Verdict.STALE, f"regressed: it was verified earlier; now {reason}"
        elif tree is not None and run.tree != tree:
            verdict, reason = (
                Verdict.STALE,
                f"the tree has changed since it was {verdict}: {reason}",
            )
    if borrowed:
        reason += f" (borrowed command: {run.command})"
    return Judgement(verdict, " ".join(reason.split()), run, has_regressed=has_regressed)


def _held_on_another_tree(claim: Claim, runs: Sequence[Run], borrowed: bool) -> bool:
    return any(
        run.tree != runs[-1].tree and _shown_by(claim, run, borrowed)[0] is Verdict.VERIFIED
        for run in runs[:-1]
    )


def _shown_by(claim: Claim, run: Run, borrowed: bool) -> tuple[Verdict, str]:
    if run.obstacle or run.exit_code is None:
        return Verdict.UNVERIFIABLE, run.obstacle or "the run didn't finish. Run it again"
    kinds = run.kinds or ((run.kind,) if run.kind else ())
    counts_tests = claim.kind == "tests" and run.passed is not None
    if kinds and claim.kind not in kinds and not counts_tests:
        reason = f"`{run.command}` checks {kinds[0]}, not {claim.kind}. Name the right command"
        return Verdict.UNVERIFIABLE, reason
    if run.exit_code or run.failed:
        return _shown_by_failure(claim, run, borrowed)
    if claim.kind in run.unproved:
        reason = f"it would exit 0 even if its {claim.kind} check failed. Name that check alone"
        return Verdict.UNVERIFIABLE, reason
    if claim.kind != "tests" or _needs_no_count(claim, run):
        return Verdict.VERIFIED, "exit 0" + _how(run, has_count=False)
    verdict, reason = _by_count(claim, run, borrowed)
    if verdict is Verdict.REFUTED:
        run = replace(run, brought=())
    return verdict, reason if verdict is Verdict.UNVERIFIABLE else reason + _how(run, True)


def _shown_by_failure(claim: Claim, run: Run, borrowed: bool) -> tuple[Verdict, str]:
    if borrowed and _may_be_another_failure(claim, run):
        reason = f"it failed, but checks more than {claim.kind}. Name the claim's own command"
        return Verdict.UNVERIFIABLE, reason
    counts = f"{run.passed or 0} passed, {run.failed} failed"
    reason = _because(counts if run.failed else f"exit {run.exit_code}", run)
    return Verdict.REFUTED, reason + _how(run, bool(run.failed))


def _needs_no_count(claim: Claim, run: Run) -> bool:
    """Say whether it may print no count: it notices errors, or the person allowed it."""
    if run.passed is not None or claim.claimed or claim.min_coverage is not None:
        return False
    return run.notices_errors or (claim.is_check and run.tool == "sh")


def _how(run: Run, has_count: bool) -> str:
    """Say what the verdict rests on, beyond the tree and the command."""
    parts = []
    if has_count and run.counted_from:
        parts.append(_COUNTED_FROM[run.counted_from])
    if run.built_by:
        parts.append(f"after `{run.built_by}`")
    if run.brought and not (run.exit_code or run.failed):
        parts.append(f"with ignored files such as {run.brought[0]}")
    return f" ({', '.join(parts)})" if parts else ""


def _may_be_another_failure(claim: Claim, run: Run) -> bool:
    # To a compiler, types and build are one check.
    others = set(run.kinds) - (
        {"types", "build"} if claim.kind in ("types", "build") else {claim.kind}
    )
    return bool(others) and not (claim.kind == "tests" and run.failed)


def _by_count(claim: Claim, run: Run, borrowed: bool) -> tuple[Verdict, str]:
    if run.passed is None:
        return Verdict.UNVERIFIABLE, "count unreadable: name the test runner's own command"
    if run.passed == 0:
        return Verdict.UNVERIFIABLE, "no test ran: check the command's paths and filters"
    counts = f"{run.passed} passed" + (f", {run.skipped} skipped" if run.skipped else "")
    if claim.claimed is not None and run.passed < claim.claimed:
        short = f"{counts}, but {claim.claimed} were claimed"
        if borrowed:
            return Verdict.UNVERIFIABLE, f"{short}. Name the command that runs them all"
        lacks = run.missing_files or run.missing_variables
        explained = lacks and run.passed + (run.skipped or 0) >= claim.claimed
        return Verdict.UNVERIFIABLE if explained else Verdict.REFUTED, _because(short, run)
    if claim.min_coverage is None:
        return Verdict.VERIFIED, counts
    if run.coverage is None:
        reason = f"{counts}, but coverage is unreadable: install the runner's coverage plugin"
        return Verdict.UNVERIFIABLE, reason
    counts += f", coverage {run.coverage:g}%"
    if run.coverage < claim.min_coverage:
        return Verdict.REFUTED, f"{counts}, but {claim.min_coverage:g}% was claimed"
    return Verdict.VERIFIED, counts


def _because(finding: str, run: Run) -> str:
    return f"{finding}: {run.cause}" if run.cause else finding
