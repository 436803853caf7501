"""Draw the graph as Mermaid or DOT."""

from datetime import datetime

from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import Edge, Graph
from scanner.text.diagrams import Arrow, Box, Diagram
from scanner.text.quote import one_line


def as_mermaid(graph: Graph, now: datetime) -> str:
    return _diagram(graph, now).as_mermaid()


def as_dot(graph: Graph, now: datetime) -> str:
    return _diagram(graph, now).as_dot()


def _diagram(graph: Graph, now: datetime) -> Diagram:
    waiting = {name for cycle in graph.cycles for name in cycle}
    boxes = {}
    for number, name in enumerate(graph.dialogs):
        boxes[name] = Box(f"d{number}", name, "orange" if name in waiting else None)
    arrows = []
    for edge in graph.edges:
        giver, receiver = boxes[edge.contract.giver], boxes[edge.contract.receiver]
        arrows.append(Arrow(giver, receiver, _label(edge, now), "red" if edge.overdue else None))
    return Diagram("mesh", list(boxes.values()), arrows)


def _label(edge: Edge, now: datetime) -> list[str]:
    contract = edge.contract
    lines = [f"{contract.id}: {one_line(contract.deliverable, 80)}"]
    lines.append(f"{contract.status.in_words}, {describe_deadline(contract.deadline, now)}")
    lines += [f"after {', '.join(edge.waits_for)}"] if edge.waits_for else []
    lines += [f"blocks {', '.join(edge.blocks)}"] if edge.blocks else []
    return lines
