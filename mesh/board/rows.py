"""The mesh as the rows of the board's four panels."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mesh.briefing.status_words import in_words
from mesh.reports.needs import Need
from mesh.reports.overview import Presence, survey, visible_contracts
from mesh.verifier.claim_status import check_standing, standing
from mesh.verifier.note_claims import NoteClaim, all_claims
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.contracts.graph import Edge
from scanner.contracts.model import Contract
from scanner.proofs import Judgement, Verdict
from scanner.text.quote import one_line

Cell = str | datetime
"""A time is drawn as the countdown to it."""

_RECENTLY_CLOSED = 10
_OLDEST_CLAIM_SECONDS = 3 * 86400
_LONGEST_CELL = 300
_WORST_FIRST = (
    *(Verdict.REFUTED, Verdict.STALE, Verdict.UNVERIFIABLE),
    *(Verdict.UNVERIFIED, Verdict.VERIFIED),
)


@dataclass(frozen=True, slots=True)
class Row:
    kind: str
    """``contract``, ``claim``, ``dialog``, or the kind of a need that is none of these."""
    subject: str
    cells: tuple[Cell, ...]
    actions: frozenset[str] = frozenset()
    text: str = ""
    """What a need says in full, or why a claim has its verdict."""
    is_closed: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.subject


@dataclass(frozen=True, slots=True)
class Snapshot:
    panels: dict[str, tuple[Row, ...]]
    paused: bool
    next_deadline: datetime | None


def take_snapshot(workspace: Workspace, now: datetime) -> Snapshot:
    overview, trees = survey(workspace, now), Trees(workspace)
    edges = overview.graph.edges
    contracts = [_open_contract(workspace, edge) for edge in edges] + _closed_contracts(workspace)
    judged = [
        (filed, standing(workspace, filed, trees))
        for filed in all_claims(workspace)
        if not (filed.dialog and filed.dialog.id in workspace.state.forgotten)
        and now.timestamp() - filed.written < _OLDEST_CLAIM_SECONDS
    ]
    judged.sort(key=lambda pair: (_WORST_FIRST.index(pair[1].verdict), -pair[0].written))
    claims = [_claim(*pair) for pair in judged]
    known = {row.subject: row for row in (*contracts, *claims)}
    panels = {
        "needs": tuple(
            _need(need, known.get(need.id)) for need in (*overview.needs, *overview.conflicts)
        ),
        "contracts": tuple(contracts),
        "dialogs": tuple(map(_dialog, overview.dialogs)),
        "claims": tuple(claims),
    }
    ahead = (edge.contract.deadline for edge in edges if not edge.overdue)
    return Snapshot(panels, overview.paused, min(filter(None, ahead), default=None))


def _need(need: Need, about: Row | None) -> Row:
    actions = {"approve", "reject"} if need.kind == "approval" else {"dismiss"}
    if need.kind == "conflict":
        actions = set()
    kind, more = (about.kind, about.actions) if about else (need.kind, frozenset[str]())
    # A need names the claim or the path before its cause, which a narrow screen would then cut off.
    brief = about.text if about and about.text else re.sub(r"^/[^:]*/", "", need.text)
    return Row(kind, need.id, _cells(need.kind, brief), more | actions, need.text)


def _dialog(presence: Presence) -> Row:
    dialog = presence.dialog
    path = Path(dialog.checkout)
    place = f"~/{path.relative_to(Path.home())}" if Path.home() in path.parents else str(path)
    place = f"on {dialog.host}" if dialog.host else place
    cells = _cells(
        dialog.name,
        presence.state
        + (f" ({presence.waiting})" if presence.waiting else "")
        + (f" ×{presence.sessions}" if presence.sessions > 1 else ""),
        "trusted" if presence.trusted else "untrusted",
        f"(gone) {place}" if presence.is_gone else place,
    )
    return Row("dialog", dialog.id, cells)


def _open_contract(workspace: Workspace, edge: Edge) -> Row:
    contract, judgement = edge.contract, check_standing(workspace, edge.contract)
    remarks = (
        judgement and judgement.verdict is not Verdict.UNVERIFIED and f"check {judgement.verdict}",
        edge.blocks and f"blocks {len(edge.blocks)}",
        edge.waits_for and f"after {', '.join(edge.waits_for)}",
    )
    what = "".join(f"({remark}) " for remark in remarks if remark) + contract.deliverable
    cells = _cells(_arrow(contract), contract.deadline or "", in_words(contract), what)
    actions = {"extend", "cancel", "dismiss", *(["verify"] if contract.check else [])}
    if contract.awaits_giver:
        actions |= {"approve", "reject"}
    return Row("contract", contract.id, cells, frozenset(actions))


def _closed_contracts(workspace: Workspace) -> list[Row]:
    closed = [c for c in visible_contracts(workspace).values() if not c.is_open]
    closed.sort(key=lambda contract: contract.closed or contract.opened, reverse=True)
    return [
        Row("contract", c.id, _cells(_arrow(c), "", in_words(c), c.deliverable), is_closed=True)
        for c in closed[:_RECENTLY_CLOSED]
    ]


def _claim(filed: NoteClaim, judgement: Judgement) -> Row:
    author = filed.dialog.name if filed.dialog else ""
    cells = _cells(judgement.verdict, author, filed.claim.text)
    return Row("claim", filed.id, cells, frozenset({"verify"}), f"{author}: {judgement.reason}")


def _arrow(contract: Contract) -> str:
    return f"{contract.giver} → {contract.receiver}"


def _cells(*cells: Cell) -> tuple[Cell, ...]:
    return tuple(one_line(cell, _LONGEST_CELL) if isinstance(cell, str) else cell for cell in cells)
