"""The whole mesh at one moment, led by what needs the person."""

import os
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from mesh.agents import AGENTS
from mesh.agents.agent import Waking
from mesh.merging.landed import is_landed, note_all_landed
from mesh.reports.as_json import first_sight
from mesh.reports.merge_needs import conflict_lines, merge_needs
from mesh.reports.needs import Need, needs_of_notes
from mesh.reports.stuck_sessions import QUIET, Stuck, stuck_sessions
from mesh.reports.unanswered import unanswered
from mesh.reports.worker_needs import unstaffed, worker_needs
from mesh.runtime.sessions import Session, live_sessions
from mesh.workspace import Workspace
from scanner.contracts.graph import Graph, build_graph
from scanner.contracts.model import Contract, Status
from scanner.dialogs.checkouts import head_branch
from scanner.dialogs.directory import Dialog
from scanner.dialogs.viewer import PERSON, Viewer

_MOST_REMOVED = 10
_STATES = ("live", "idle", "closed", "remote")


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
    agent: str | None
    branch: str | None
    waiting: str | None
    worker: str | None
    """The state of our worker there, if it has one."""

    @property
    def is_unwakeable(self) -> bool:
        agent = AGENTS.get(self.agent or "")
        return bool(self.sessions and agent and agent.waking is Waking.NEVER)


@dataclass(frozen=True, slots=True)
class Overview:
    needs: list[Need]
    dialogs: list[Presence]
    graph: Graph
    to_first_sight: timedelta | None
    to_close: timedelta | None
    paused: bool
    unlanded: list[Contract]
    conflicts: list[Need]

    @property
    def has_findings(self) -> bool:
        return any(need.kind in ("overdue", "refuted", "broken") for need in self.needs)


def visible_contracts(workspace: Workspace, viewer: Viewer = PERSON) -> dict[str, Contract]:
    """Return the current contracts and their prerequisites, less those of a forgotten dialog."""
    state = workspace.state
    current = state.current_contracts()
    earlier = (state.contract(name.lower()) for c in current if c.is_open for name in c.after)
    contracts = (*current, *filter(None, earlier))
    return {c.key: c for c in contracts if viewer.sees(c.owner) and not c.involves(state.forgotten)}


def graph_of(workspace: Workspace, now: datetime, viewer: Viewer) -> Graph:
    dialogs = filter(viewer.sees, workspace.dialogs)
    present = (dialog.name for dialog in dialogs if os.path.isdir(dialog.checkout))
    return build_graph(visible_contracts(workspace, viewer), present, now)


def survey(workspace: Workspace, now: datetime, viewer: Viewer = PERSON) -> Overview:
    note_all_landed(workspace)
    graph = graph_of(workspace, now, viewer)
    contracts = [c for c in workspace.state.current_contracts() if viewer.sees(c.owner)]
    sessions = live_sessions(workspace.home)
    stuck = [one for one in stuck_sessions(workspace, sessions, now) if viewer.sees(one.dialog)]
    needs = [
        *(one.need for one in stuck),
        *unanswered(workspace, (edge.contract for edge in graph.edges), sessions, now),
        *needs_of_notes(workspace, graph, now, viewer),
        *unstaffed(workspace, (edge.contract for edge in graph.edges)),
        *worker_needs(workspace, viewer, now),
        *merge_needs(workspace, viewer),
    ]
    seen = [at - c.opened for c in contracts if (at := first_sight(workspace, c))]
    closed = [c.closed - c.opened for c in contracts if c.closed and c.status is Status.CONSUMED]
    return Overview(
        [n for n in needs if not workspace.state.deliveries.is_silenced(n.id, None, now)],
        [one for one in _presences(workspace, sessions, stuck) if viewer.sees(one.dialog)],
        graph,
        _median(seen),
        _median(closed),
        workspace.state.paused,
        _unlanded(workspace, now, viewer),
        list(conflict_lines(workspace, viewer)),
    )


def _unlanded(workspace: Workspace, now: datetime, viewer: Viewer) -> list[Contract]:
    deliveries = workspace.state.deliveries
    return [
        contract
        for contract in visible_contracts(workspace, viewer).values()
        if is_landed(workspace, contract) is False
        and not deliveries.is_silenced(contract.id, None, now)
    ]


def _presences(workspace: Workspace, sessions: list[Session], stuck: list[Stuck]) -> list[Presence]:
    waiting = {one.dialog: one.need.kind for one in reversed(stuck) if one.need.kind != QUIET}
    found = []
    for dialog in _worth_listing(workspace):
        own = [session for session in sessions if session.dialog == dialog.id]
        worker = workspace.state.workers.of(dialog)
        presence = Presence(
            dialog=dialog,
            state=_state_of(dialog, own),
            sessions=len(own),
            trusted=dialog.project in workspace.state.evidence.trust,
            is_gone=not os.path.isdir(dialog.checkout),
            agent=own[-1].agent if own else workspace.state.agent_of(dialog),
            branch=head_branch(Path(dialog.checkout)),
            waiting=waiting.get(dialog),
            worker=worker.state if worker else None,
        )
        found.append(presence)
    return sorted(found, key=lambda p: (_STATES.index(p.state), p.dialog.name))


def _worth_listing(workspace: Workspace) -> list[Dialog]:
    """Leave out all but the latest of the worktrees that have been removed."""
    retired = workspace.state.workers.retired
    dialogs = [
        d for d in workspace.dialogs if d.checkout not in retired or os.path.isdir(d.checkout)
    ]
    removed = [d for d in dialogs if d.checkout != d.project and not os.path.isdir(d.checkout)]
    old = {dialog.id for dialog in removed[:-_MOST_REMOVED] if not dialog.host}
    return [dialog for dialog in dialogs if dialog.id not in old]


def _state_of(dialog: Dialog, sessions: list[Session]) -> str:
    if dialog.host:
        return "remote"
    if any(session.busy for session in sessions):
        return "live"
    return "idle" if sessions else "closed"


def _median(spans: list[timedelta]) -> timedelta | None:
    spans = sorted(span for span in spans if span >= timedelta())
    return (spans[len(spans) // 2] + spans[(len(spans) - 1) // 2]) / 2 if spans else None
