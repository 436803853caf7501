"""Draw the memories of a store's graph, and the ties between them."""

from mesh.extensions.memory.store_index import Json
from scanner.text.diagrams import Arrow, Box, Diagram
from scanner.text.quote import one_line


def as_text(graph: Json) -> str:
    names, ties = _names(graph), _ties(graph)
    lines, group = [], None
    for edge in graph["edges"]:
        if edge["kind"] == "contains" and edge["to"] in names:
            if group != edge["from"]:
                group = edge["from"]
                lines.append(group.removeprefix("type:").replace(":", " "))
            lines.append(f"  {names[edge['to']]}")
            lines += (f"    {how} {names[end]}" for start, how, end in ties if start == edge["to"])
    return "\n".join(lines) or "There is no approved memory."


def as_mermaid(graph: Json) -> str:
    return _diagram(graph).as_mermaid()


def as_dot(graph: Json) -> str:
    return _diagram(graph).as_dot()


def _diagram(graph: Json) -> Diagram:
    names = _names(graph)
    boxes = {node: Box(f"m{number}", names[node]) for number, node in enumerate(names)}
    arrows = [Arrow(boxes[start], boxes[end], [how]) for start, how, end in _ties(graph)]
    return Diagram("memory", list(boxes.values()), arrows)


def _names(graph: Json) -> dict[str, str]:
    memories = (node["id"] for node in graph["nodes"] if node["kind"] == "memory")
    return {node: one_line(node.split(":", 2)[2], 100) for node in memories}


def _ties(graph: Json) -> list[tuple[str, str, str]]:
    edges = (edge for edge in graph["edges"] if edge["kind"] not in ("contains", "tagged_as"))
    return [(edge["from"], edge["kind"].replace("_", " "), edge["to"]) for edge in edges]
