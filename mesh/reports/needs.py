"""What waits for the person."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from types import ModuleType

from mesh.briefing.find_problems import all_problems, undismissed
from mesh.briefing.proof_words import diff_lines, how_to_review, how_to_settle
from mesh.briefing.turn_notices import turn_notices
from mesh.registry import EXTENSIONS
from mesh.verifier.claim_status import check_standing, standing
from mesh.verifier.needs import failed_jobs, missing_sandbox
from mesh.verifier.note_claims import find_claim
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import Graph
from scanner.contracts.model import Contract
from scanner.dialogs.viewer import Viewer
from scanner.proofs import Verdict

_DIFF_LINES = 20


@dataclass(frozen=True, slots=True)
class Need:
    """``mesh dismiss`` takes its id."""

    kind: str
    id: str
    text: str
    diff: tuple[str, ...] = ()
    """What became of the tests of a held contract."""


def title_of(contract: Contract) -> str:
    return f'{contract.giver} → {contract.receiver} "{contract.deliverable[:80]}"'


def needs_of_notes(
    workspace: Workspace, graph: Graph, now: datetime, viewer: Viewer
) -> Iterator[Need]:
    yield from _refuted_claims(workspace, viewer)
    yield from _broken_by_sessions(workspace, viewer)
    yield from _contract_needs(workspace, graph, now)
    yield from _verifier_needs(workspace, now, viewer)
    for source in extension_needs(workspace):
        yield from source.find(workspace, viewer)
    for problem in undismissed(workspace, all_problems(workspace, viewer), None):
        yield Need("problem", problem.id, str(problem))


def extension_needs(workspace: Workspace) -> list[ModuleType]:
    """Load the ``needs`` of each extension. One that has journalled nothing can have none."""
    active = (one for one in EXTENSIONS if workspace.state.extensions.of(one.name))
    return [extension.load("needs") for extension in active if extension.has("needs")]


def held_need(contract: Contract) -> Need:
    if contract.disputed:
        text = f'{title_of(contract)}: "{contract.disputed}" {how_to_settle(contract)}'
        return Need("disputed", contract.id, text)
    changed = contract.proof.changed_tests if contract.proof else ()
    tests = f" Tests and settings: {', '.join(changed[:10])}." if changed else ""
    text = f"{title_of(contract)}: {contract.held}.{tests} {how_to_review(contract)}"
    return Need("held", contract.id, text, tuple(diff_lines(contract, _DIFF_LINES)))


def _refuted_claims(workspace: Workspace, viewer: Viewer) -> Iterator[Need]:
    trees = Trees(workspace)
    for check in workspace.state.evidence.doubted_checks():
        is_live = check.verdict is Verdict.REFUTED and check.dialog not in workspace.state.forgotten
        filed = find_claim(workspace, check.claim, check.file) if is_live else None
        if not (filed and filed.dialog and viewer.sees(filed.dialog)):
            continue
        if standing(workspace, filed, trees).verdict is Verdict.REFUTED:
            yield Need("refuted", filed.id, f'{filed.dialog.name}: "{check.text}": {check.reason}')


def _broken_by_sessions(workspace: Workspace, viewer: Viewer) -> Iterator[Need]:
    trees = Trees(workspace)
    for dialog in filter(viewer.sees, workspace.dialogs):
        for notice in turn_notices(workspace, dialog, trees):
            yield Need("regression", notice.key, f"{dialog.name}: {notice.text}")


def _contract_needs(workspace: Workspace, graph: Graph, now: datetime) -> Iterator[Need]:
    for edge in graph.edges:
        contract, title = edge.contract, title_of(edge.contract)
        if edge.overdue:
            blocks = f"; it blocks {', '.join(edge.blocks)}" if edge.blocks else ""
            late = describe_deadline(contract.deadline, now)
            yield Need("overdue", contract.id, f"{title} is {late}{blocks}")
        # What was sent back is for its receiver to deal with.
        judgement = None if contract.sent_back else check_standing(workspace, contract)
        if contract.awaits_giver:
            yield held_need(contract)
        elif judgement and judgement.verdict in (Verdict.REFUTED, Verdict.UNVERIFIABLE):
            yield Need(judgement.verdict, contract.id, f"the check of {title}: {judgement.reason}")
        if refused := [event for event in contract.history if event.refused]:
            yield Need("attempt", contract.id, f"{title}: {refused[-1].who} {refused[-1].what}")
        yield from _blocked_for_good(workspace, contract)
    for cycle in graph.cycles:
        yield Need("cycle", "+".join(cycle), f"{', '.join(cycle)} are waiting on each other")


def _verifier_needs(workspace: Workspace, now: datetime, viewer: Viewer) -> Iterator[Need]:
    state = workspace.state
    for failure in failed_jobs(workspace, now):
        if (dialog := state.directory.get(failure.dialog)) and viewer.sees(dialog):
            text = f"{dialog.name}: checking {failure.subject} ended in {failure.reason}"
            yield Need("failed", failure.job, text)
    own = {
        dialog.project for dialog in workspace.dialogs if viewer.sees(dialog) and not dialog.host
    }
    if advice := missing_sandbox(workspace, sorted(own & state.evidence.trust.keys())):
        yield Need("sandbox", "sandbox", advice)


def _blocked_for_good(workspace: Workspace, contract: Contract) -> Iterator[Need]:
    for name in workspace.state.blockers_of(contract):
        earlier = workspace.state.contract(name.lower())
        if earlier is None or not earlier.is_open:
            fate = f"was {earlier.status}" if earlier else "is no contract"
            text = f"{title_of(contract)} waits for {name}, which {fate}. Cancel or reopen one."
            yield Need("blocked", contract.id, text)
