"""What the runs of a claim show about it."""

from collections.abc import Sequence

from scanner.proofs import Claim, Judgement, Run, Verdict

FAILING = frozenset((Verdict.REFUTED, Verdict.STALE))
"""Straight after a run, stale means regressed: the command fails today."""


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
    if claim.commit is None and verdict is not Verdict.UNVERIFIABLE:
        if verdict is Verdict.REFUTED and _held_on_another_tree(claim, runs, borrowed):
            verdict, reason = Verdict.STALE, f"regressed: it was verified earlier; now {reason}"
        elif tree is not None and run.tree != tree:
            verdict, reason = (
                Verdict.STALE,
                f"the tree has changed since it was {verdict}: {reason}",
            )
    if borrowed:
        reason += f" (borrowed command: {run.command})"
    return Judgement(verdict, " ".join(reason.split()), run)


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
        if borrowed and _may_be_another_failure(claim, run):
            reason = f"it failed, but checks more than {claim.kind}. Name the claim's own command"
            return Verdict.UNVERIFIABLE, reason
        counts = f"{run.passed or 0} passed, {run.failed} failed"
        return Verdict.REFUTED, _because(counts if run.failed else f"exit {run.exit_code}", run)
    # A script that the person allowed need not print a count that we can read.
    is_opaque = claim.is_check and run.tool == "sh" and run.passed is None and not claim.claimed
    if claim.kind != "tests" or is_opaque:
        return Verdict.VERIFIED, "exit 0"
    return _by_count(claim, run, borrowed)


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
