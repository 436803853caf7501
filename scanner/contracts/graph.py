"""Who waits for whom: open contracts as edges, and what is wrong with their shape."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from scanner.contracts.model import Contract, Status


@dataclass(frozen=True, slots=True)
class Edge:
    contract: Contract
    overdue: bool
    waits_for: tuple[str, ...]
    """Its prerequisites that have not been met."""
    blocks: tuple[str, ...]
    """If it is overdue, the contracts that wait for it, directly or not."""


@dataclass(frozen=True, slots=True)
class Graph:
    dialogs: tuple[str, ...]
    edges: tuple[Edge, ...]
    cycles: tuple[tuple[str, ...], ...]
    """Sets of dialogs that all wait on each other."""
    warnings: tuple[str, ...]


def by_urgency(contracts: Iterable[Contract]) -> list[Contract]:
    def urgency(contract: Contract) -> tuple[bool, bool, datetime, str]:
        deadline = contract.deadline
        return not contract.is_open, deadline is None, deadline or contract.opened, contract.id

    return sorted(contracts, key=urgency)


def build_graph(contracts: Mapping[str, Contract], dialogs: Iterable[str], now: datetime) -> Graph:
    live = by_urgency(contract for contract in contracts.values() if contract.is_open)
    unmet = {contract.id: _unmet(contract, contracts) for contract in live}
    dependants: dict[str, list[str]] = {}
    waits: dict[str, list[str]] = {}
    for contract in live:
        waits.setdefault(contract.giver, []).append(contract.receiver)
        for prerequisite in unmet[contract.id]:
            dependants.setdefault(prerequisite, []).append(contract.id)
    edges = []
    for contract in live:
        overdue = contract.is_overdue(now)
        blocks = sorted(_reachable(contract.id, dependants) - {contract.id}) if overdue else []
        edges.append(Edge(contract, overdue, unmet[contract.id], tuple(blocks)))
    warnings = [warning for contract in live for warning in _warnings(contract, contracts)]
    warnings += [
        f"a ring of prerequisites can never be met: {', '.join(ring)}"
        for ring in _cycles(dependants)
    ]
    names = {*dialogs, *waits, *(contract.receiver for contract in live)}
    cycles = tuple(cycle for cycle in _cycles(waits) if len(cycle) > 1)
    return Graph(tuple(sorted(names)), tuple(edges), cycles, tuple(warnings))


def _unmet(contract: Contract, contracts: Mapping[str, Contract]) -> tuple[str, ...]:
    found = ((name, contracts.get(name.lower())) for name in contract.after)
    return tuple(
        other.id if other else name
        for name, other in found
        if not other or other.status is not Status.CONSUMED
    )


def _warnings(contract: Contract, contracts: Mapping[str, Contract]) -> Iterable[str]:
    for name in contract.after:
        other = contracts.get(name.lower())
        if other is None:
            yield f"{contract.id} comes after {name}, which is no contract"
        elif not other.is_open and other.status is not Status.CONSUMED:
            yield f"{contract.id} comes after {other.id}, which was {other.status}"
        elif (
            other.is_open
            and other.deadline
            and other.deadline > (contract.deadline or other.deadline)
        ):
            yield f"{contract.id} is due before its prerequisite {other.id}"


def _reachable(start: str, arrows: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    pending = [start]
    while pending:
        new = set(arrows.get(pending.pop(), ())) - found
        found |= new
        pending += new
    return found


def _cycles(arrows: Mapping[str, list[str]]) -> list[tuple[str, ...]]:
    reach = {node: _reachable(node, arrows) for node in arrows}
    return sorted(
        {
            tuple(sorted(other for other in reach[node] if node in reach.get(other, ())))
            for node in arrows
            if node in reach[node]
        }
    )
