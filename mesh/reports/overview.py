"""The whole mesh at one moment, led by what needs the person."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from mesh.briefing.find_problems import all_problems, undismissed
from mesh.briefing.proof_words import diff_lines, how_to_review
from mesh.reports.as_json import first_sight
from mesh.runtime.sessions import live_sessions
from mesh.verifier.claim_status import check_standing, standing
from mesh.verifier.note_claims import find_claim
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import Graph, build_graph
from scanner.contracts.model import Contract, Status
from scanner.dialogs.directory import Dialog
from scanner.proofs import Verdict

_DIFF_LINES = 20
_STATES = ("live", "idle", "closed", "remote")


@dataclass(frozen=True, slots=True)
class Need:
    """Something that waits for the person. ``mesh dismiss`` takes its id."""

    kind: str
    id: str
    text: str
    diff: tuple[str, ...] = ()
    """What became of the tests of a held contract."""


@dataclass(frozen=True, slots=True)
class Presence:
    dialog: Dialog
    state: str
    """``live`` while a session is at work, ``idle`` while one is open, else ``closed``.

    Of a dialog on another host we know only that it is ``remote``.
    """
    sessions: int
    trusted: bool
    is_gone: bool


@dataclass(frozen=True, slots=True)
class Overview:
    needs: list[Need]
    dialogs: list[Presence]
    graph: Graph
    to_first_sight: timedelta | None
    to_close: timedelta | None
    paused: bool

    @property
    def has_findings(self) -> bool:
        return any(need.kind in ("overdue", "refuted") for need in self.needs)


def visible_contracts(workspace: Workspace) -> dict[str, Contract]:
    """Return the contracts, less those of a forgotten dialog."""
    forgotten = workspace.state.forgotten
    return {
        key: contract
        for key, contract in workspace.state.contracts.items()
        if not contract.involves(forgotten)
    }


def graph_of(workspace: Workspace, now: datetime) -> Graph:
    present = (dialog.name for dialog in workspace.dialogs if os.path.isdir(dialog.checkout))
    return build_graph(visible_contracts(workspace), present, now)


def survey(workspace: Workspace, now: datetime) -> Overview:
    graph, contracts = graph_of(workspace, now), workspace.state.contracts.values()
    needs = [
        *_refuted_claims(workspace),
        *_contract_needs(workspace, graph, now),
        *_approvals(workspace),
        *(
            Need("problem", problem.id, str(problem))
            for problem in undismissed(workspace, all_problems(workspace), None)
        ),
    ]
    seen = [at - c.opened for c in contracts if (at := first_sight(workspace, c))]
    closed = [c.closed - c.opened for c in contracts if c.closed and c.status is Status.CONSUMED]
    return Overview(
        [n for n in needs if not workspace.state.deliveries.is_silenced(n.id, None, now)],
        _presences(workspace),
        graph,
        _median(seen),
        _median(closed),
        workspace.state.paused,
    )


def _refuted_claims(workspace: Workspace) -> Iterator[Need]:
    trees = Trees(workspace)
    for check in workspace.state.evidence.checks.values():
        is_live = check.verdict is Verdict.REFUTED and check.dialog not in workspace.state.forgotten
        filed = find_claim(workspace, check.claim, check.file) if is_live else None
        if filed and filed.dialog and standing(workspace, filed, trees).verdict is Verdict.REFUTED:
            yield Need("refuted", filed.id, f'{filed.dialog.name}: "{check.text}": {check.reason}')


def _contract_needs(workspace: Workspace, graph: Graph, now: datetime) -> Iterator[Need]:
    for edge in graph.edges:
        contract = edge.contract
        title = f'{contract.giver} → {contract.receiver} "{contract.deliverable[:80]}"'
        if edge.overdue:
            blocks = f"; it blocks {', '.join(edge.blocks)}" if edge.blocks else ""
            late = describe_deadline(contract.deadline, now)
            yield Need("overdue", contract.id, f"{title} is {late}{blocks}")
        judgement = check_standing(workspace, contract)
        if contract.held:
            yield _held(contract, title)
        elif judgement and judgement.verdict in (Verdict.REFUTED, Verdict.UNVERIFIABLE):
            yield Need(judgement.verdict, contract.id, f"the check of {title}: {judgement.reason}")
        if refused := [event for event in contract.history if event.refused]:
            yield Need("attempt", contract.id, f"{title}: {refused[-1].who} {refused[-1].what}")
    for cycle in graph.cycles:
        yield Need("cycle", "+".join(cycle), f"{', '.join(cycle)} are waiting on each other")


def _held(contract: Contract, title: str) -> Need:
    changed = contract.proof.changed_tests if contract.proof else ()
    tests = f" Tests and settings: {', '.join(changed[:10])}." if changed else ""
    text = f"{title}: {contract.held}.{tests} {how_to_review(contract)}"
    return Need("held", contract.id, text, tuple(diff_lines(contract, _DIFF_LINES)))


def _approvals(workspace: Workspace) -> Iterator[Need]:
    if not workspace.state.governance.pending:
        return
    from mesh.governance.memory.approval import summary
    from mesh.governance.memory.candidates import pending

    for candidate in pending(workspace):
        project = os.path.basename(candidate.project)
        yield Need("approval", candidate.id, f"{project}: {summary(candidate)}")


def _presences(workspace: Workspace) -> list[Presence]:
    sessions, found = live_sessions(workspace.home), []
    for dialog in workspace.dialogs:
        own = [session for session in sessions if session.dialog == dialog.id]
        state = "live" if any(session.busy for session in own) else "idle" if own else "closed"
        state = "remote" if dialog.host else state
        trusted = dialog.project in workspace.state.evidence.trust
        found.append(Presence(dialog, state, len(own), trusted, not os.path.isdir(dialog.checkout)))
    return sorted(found, key=lambda p: (_STATES.index(p.state), p.dialog.name))


def _median(spans: list[timedelta]) -> timedelta | None:
    spans = sorted(span for span in spans if span >= timedelta())
    return (spans[len(spans) // 2] + spans[(len(spans) - 1) // 2]) / 2 if spans else None
