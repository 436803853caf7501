"""Say what a delivery was shown to be, in the same words everywhere."""

from scanner.contracts.model import Contract, Status
from scanner.proofs import Strength
from scanner.text.quote import inert, quoted

_MEANING = {
    Strength.STRONG: "{check} failed before and passes now",
    Strength.WEAK: "{check} passes, but it passes without the change too",
    Strength.APPROVED: "approved after review, with no proof by a run",
}
_MOST_FILES = 8


def proof_of(contract: Contract) -> str | None:
    if contract.status is not Status.CONSUMED or not contract.check:
        return None
    meaning = _MEANING[contract.strength] if contract.strength else "{check} passes"
    return meaning.format(check=quoted(contract.check, 200))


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
    return inert("; ".join(parts)) or None


def how_to_review(contract: Contract) -> str:
    return (
        f"Run `mesh contract approve {contract.id}` if that is right, "
        f'or `mesh contract reopen {contract.id} --reason "WHY"`.'
    )


def diff_lines(contract: Contract, most: int) -> list[str]:
    """The diff of the tests and settings of a held contract, without Git's headers."""
    diff = contract.proof.diff if contract.proof and contract.held else ""
    headers = ("diff --git ", "index ", "new file mode", "deleted file mode")
    lines = [line for line in diff.splitlines() if not line.startswith(headers)]
    if len(lines) > most:
        return [*lines[:most], f"… `mesh contract show {contract.id}` has more"]
    return lines


def already_green(contract: Contract) -> str:
    return (
        f"the check of {contract.id} passes already, so it can't show that the work was done. "
        "The receiver must add a test that fails today, or the proof will be weak. To be sure, "
        "ask again with --test FILE (your own test), a higher --min-passed, or --strict."
    )


def title_of(contract: Contract) -> str:
    parties = inert(f"{contract.giver} → {contract.receiver}")
    return f"{contract.id} ({parties}) {quoted(contract.deliverable, 100)}"


def result_lines(contract: Contract) -> list[str]:
    label = "Only weak proof" if contract.strength is Strength.WEAK else "Proof"
    parts = {label: proof_of(contract), "Work": work_of(contract)}
    lines = [f"{label}: {text}." for label, text in parts.items() if text]
    if contract.note:
        lines.append(f"Result: {quoted(contract.note, 800)}")
    return lines
