"""Say what a delivery was shown to be, in the same words everywhere."""

from mesh.verifier.claim_status import doubt_about_sealed, fails_already, passes_already
from mesh.workspace import Workspace
from mesh.workspace.sealed import read_result
from scanner.contracts.model import Contract, Status, WorkKind
from scanner.proofs import Strength
from scanner.text.lists import some
from scanner.text.quote import inert, quoted
from verify.proof.wording import details

_MEANING = {
    Strength.STRONG: "{check} failed before and passes now",
    Strength.WEAK: "{check} passes, but it passes without the change too",
    Strength.APPROVED: "approved after review, with no proof by a run",
}
_WHAT_CLOSES = {
    WorkKind.FEATURE: "a test must fail when your code is disabled",
    WorkKind.REFACTOR: "source must change",
    WorkKind.TESTS: "your new tests must notice the project's code",
    WorkKind.DOCS: "a document must change",
    WorkKind.CHORE: "something must change",
}
_MOST_FILES = 8


def proof_of(contract: Contract) -> str | None:
    """Say what a closed contract's proof rests on. Older and remote ones have only their level."""
    if contract.status is not Status.CONSUMED or not contract.check:
        return None
    proof = contract.proof
    if proof and proof.report and contract.strength is not Strength.APPROVED:
        return inert(proof.reason or "", 400)
    meaning = _MEANING[contract.strength] if contract.strength else "{check} passes"
    return meaning.format(check=quoted(contract.check, 200))


def detail_lines(contract: Contract, most: int = 3) -> list[str]:
    """Return the lists of its latest proof."""
    proof = contract.current_proof
    return details(proof.report, most) if proof and proof.report else []


def what_closes(contract: Contract) -> str:
    return f"No old test may break, and {_WHAT_CLOSES[contract.kind]}."


def how_to_go_on(contract: Contract) -> str:
    """Tell the receiver of work that was sent back what it can do."""
    done, proof = f"mesh contract done {contract.id}", contract.current_proof
    if proof and proof.report and proof.report.tests.failing_before and not contract.known_failures:
        advice = f"Fix those if that is part of the request. Either way, run `{done}` again."
    else:
        advice = (
            f"{what_closes(contract)} Then run `{done}` again. If that can't be done, "
            'add `--untested "WHY"`, and its giver decides.'
        )
    return f"{advice} {how_to_dispute(contract)}"


def how_to_dispute(contract: Contract) -> str:
    return (
        "If a test or the request is wrong, don't bend the code to it: "
        f'`mesh contract dispute {contract.id} --reason "WHY"`.'
    )


def how_to_settle(contract: Contract) -> str:
    return (
        f"Correct its terms with `mesh contract amend {contract.id}`, accept the work as it stands "
        'with `approve`, or insist with `reopen --reason "WHY"`.'
    )


def sealed_lines(workspace: Workspace, contract: Contract, most: int) -> list[str]:
    """Return what its sealed tests last printed, if they failed. It is for the giver alone."""
    failed, output = read_result(workspace.home, contract)
    if not failed:
        return []
    return [f"Sealed tests that failed: {some(failed)}", *output.splitlines()[-most:]]


def work_of(contract: Contract) -> str | None:
    """Say where the work is, and which files it changed."""
    if contract.work is None:
        return None
    snapshot, names = contract.work.snapshot, contract.work.changed_files
    parts = []
    if snapshot.head:
        branch = f" on {snapshot.branch}" if snapshot.branch else ""
        uncommitted = ", with uncommitted files" if snapshot.dirty else ""
        parts.append(f"commit {snapshot.head[:7]}{branch}{uncommitted}")
    if names:
        more = f" and {len(names) - _MOST_FILES} more" if len(names) > _MOST_FILES else ""
        parts.append(f"changed {', '.join(names[:_MOST_FILES])}{more}")
    else:
        parts.append("no file changed")
    parts += [f"its note is wrong: {fact}" for fact in contract.work.false_facts]
    return inert("; ".join(parts), 600)


def how_to_review(contract: Contract) -> str:
    return (
        f"Run `mesh contract approve {contract.id}` if that is right, "
        f'or `mesh contract reopen {contract.id} --reason "WHY"`.'
    )


def diff_lines(contract: Contract, most: int) -> list[str]:
    """Return the diff of a held contract's tests and settings, without Git's headers."""
    diff = contract.proof.diff if contract.proof and contract.held else ""
    headers = ("diff --git ", "index ", "new file mode", "deleted file mode")
    lines = [line for line in diff.splitlines() if not line.startswith(headers)]
    if len(lines) > most:
        return [*lines[:most], f"… `mesh contract show {contract.id}` has more"]
    return lines


def first_run_advice(workspace: Workspace, contract: Contract) -> str | None:
    """Tell the giver what the check did before any work was done, if that is worth knowing."""
    if doubt := doubt_about_sealed(workspace, contract):
        return f"in {contract.id}, {doubt}. Replace them with `mesh contract amend --sealed`."
    if names := fails_already(workspace, contract):
        told = f"the check of {contract.id} fails already in {inert(some(names))}."
        if contract.kind is not WorkKind.FEATURE:
            return f"{told} That won't count against the work."
        return f"{told} Unless the work is to fix that, ask again with --known-failures."
    if passes_already(workspace, contract) and not contract.sealed_tests:
        return (
            f"the check of {contract.id} passes already, so the receiver must add a test that "
            "notices the work. Or ask again with --test FILE (your own test), or another --kind."
        )
    return None


def title_of(contract: Contract) -> str:
    parties = inert(f"{contract.giver} → {contract.receiver}")
    return f"{contract.id} ({parties}) {quoted(contract.deliverable, 100)}"


def result_lines(contract: Contract) -> list[str]:
    label = "Only weak proof" if contract.strength is Strength.WEAK else "Proof"
    parts = {label: proof_of(contract), "Work": work_of(contract)}
    lines = [f"{label}: {text}." for label, text in parts.items() if text]
    lines += [inert(line, 400) for line in detail_lines(contract)]
    if contract.note:
        lines.append(f"Result: {quoted(contract.note, 800)}")
    return lines
