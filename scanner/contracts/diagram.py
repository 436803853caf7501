"""Draw the graph as Mermaid or DOT."""

import re
from datetime import datetime

from scanner.contracts.deadlines import describe_deadline
from scanner.contracts.graph import Edge, Graph
from scanner.text.quote import one_line


def as_mermaid(graph: Graph, now: datetime) -> str:
    nodes = _nodes(graph)
    lines = ["flowchart LR"]
    lines += [f'    {node}["{_mermaid_text(name)}"]' for name, node in nodes.items()]
    for edge in graph.edges:
        label = "<br>".join(map(_mermaid_text, _label(edge, now)))
        giver, receiver = nodes[edge.contract.giver], nodes[edge.contract.receiver]
        lines.append(f'    {giver} -->|"{label}"| {receiver}')
    overdue = [str(number) for number, edge in enumerate(graph.edges) if edge.overdue]
    if overdue:
        lines.append(f"    linkStyle {','.join(overdue)} stroke:red")
    lines += [f"    style {nodes[name]} stroke:orange" for cycle in graph.cycles for name in cycle]
    return "\n".join(lines)


def as_dot(graph: Graph, now: datetime) -> str:
    nodes = _nodes(graph)
    waiting = {name for cycle in graph.cycles for name in cycle}
    lines = ["digraph mesh {", "    rankdir=LR;"]
    for name, node in nodes.items():
        colour = ", color=orange" if name in waiting else ""
        lines.append(f'    {node} [label="{_dot_text(name)}"{colour}];')
    for edge in graph.edges:
        label = "\\n".join(map(_dot_text, _label(edge, now)))
        giver, receiver = nodes[edge.contract.giver], nodes[edge.contract.receiver]
        colour = ", color=red" if edge.overdue else ""
        lines.append(f'    {giver} -> {receiver} [label="{label}"{colour}];')
    return "\n".join([*lines, "}"])


def _nodes(graph: Graph) -> dict[str, str]:
    """Nodes get names of our own, so that a dialog called ``end`` or ``node`` is no keyword."""
    return {name: f"d{number}" for number, name in enumerate(graph.dialogs)}


def _label(edge: Edge, now: datetime) -> list[str]:
    contract = edge.contract
    lines = [f"{contract.id}: {one_line(contract.deliverable, 80)}"]
    lines.append(f"{contract.status}, {describe_deadline(contract.deadline, now)}")
    lines += [f"after {', '.join(edge.waits_for)}"] if edge.waits_for else []
    lines += [f"blocks {', '.join(edge.blocks)}"] if edge.blocks else []
    return lines


def _mermaid_text(text: str) -> str:
    """Labels are read as Markdown too, where ``__init__`` would be a bold "init"."""
    special = r"[^\w ,./@-]|(?<![^\W_])_|_(?![^\W_])"
    return re.sub(special, lambda char: f"#{ord(char[0])};", one_line(text))


def _dot_text(text: str) -> str:
    return one_line(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
