"""Credit notes with what came of them. Only a run counts: a proof, or a refutation."""

from collections.abc import Iterable, Iterator

from mesh.extensions.tiers.state import Outcomes
from mesh.workspace import Workspace
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.journal import records
from scanner.journal.records import Record
from scanner.journal.state import State
from scanner.proofs import Verdict

_PART_OF_PROVEN = 1.0
_RECALLED_FOR_PROVEN = 0.5
_REFUTED = -0.5


def settle_nearby(workspace: Workspace, dialog: Dialog | None) -> None:
    """Journal the outcomes around ``dialog``, unless nothing has happened since the last call."""
    state = workspace.state
    outcomes, asker = state.extensions.folded(Outcomes), dialog.id if dialog else None
    if outcomes.looked != (asker, state.revision):
        settle_outcomes(workspace, state.contracts_near(dialog) if dialog else ())
        outcomes.looked = (asker, state.revision)


def settle_outcomes(workspace: Workspace, contracts: Iterable[Contract]) -> None:
    """Journal each outcome once. Call it before a recall, which is no part of an earlier one."""
    state = workspace.state
    settled = state.extensions.folded(Outcomes).counted
    proven = (c for c in contracts if c.key not in settled and _is_proven(c))
    refuted = (
        check
        for check in state.evidence.doubted_checks()
        if check.verdict is Verdict.REFUTED and check.claim not in settled
    )
    workspace.record_or_hold(
        *(_outcome(state, c.key, dict(_credits(state, c))) for c in proven),
        *(_outcome(state, c.claim, {c.file: _REFUTED}) for c in refuted if c.file),
    )


def _is_proven(contract: Contract) -> bool:
    proof = contract.current_proof
    return contract.status is Status.CONSUMED and bool(proof and proof.verdict is Verdict.VERIFIED)


def _credits(state: State, contract: Contract) -> Iterator[tuple[str, float]]:
    assert contract.proof
    for dialog in contract.owed_by[:1]:
        for file in state.deliveries.recalled_for(dialog.id, contract.opened, contract.proof.at):
            yield file, _RECALLED_FOR_PROVEN
    for step in state.steps[contract.key]:
        yield step.file, _PART_OF_PROVEN
    for check in state.evidence.checks_on(contract.key):
        if check.file and check.verdict is Verdict.VERIFIED and contract.key in check.contracts:
            yield check.file, _PART_OF_PROVEN


def _outcome(state: State, subject: str, impacts: dict[str, float]) -> Record:
    notes = {}
    for file, impact in impacts.items():
        uses = state.deliveries.recalled.get(file, (0,))[0]
        notes[file] = records.Share(impact, uses)
    return records.OutcomeCounted(subject, notes)
