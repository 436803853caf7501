"""Draw the memories of a store's graph, and the ties between them."""

import json
import re

from mesh.governance.memory.store_index import Json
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
    names = _names(graph)
    keys = {node: f"m{number}" for number, node in enumerate(names)}
    boxes = (f'  {keys[node]}["{_entities(name)}"]' for node, name in names.items())
    arrows = (f"  {keys[start]} -->|{how}| {keys[end]}" for start, how, end in _ties(graph))
    return "\n".join(["flowchart LR", *boxes, *arrows])


def as_dot(graph: Json) -> str:
    names = _names(graph)
    keys = {node: f"m{number}" for number, node in enumerate(names)}
    labels = {node: json.dumps(name, ensure_ascii=False) for node, name in names.items()}
    boxes = (f"  {keys[node]} [label={label}];" for node, label in labels.items())
    arrows = (
        f'  {keys[start]} -> {keys[end]} [label="{how}"];' for start, how, end in _ties(graph)
    )
    return "\n".join(["digraph memory {", *boxes, *arrows, "}"])


def _names(graph: Json) -> dict[str, str]:
    memories = (node["id"] for node in graph["nodes"] if node["kind"] == "memory")
    return {node: one_line(node.split(":", 2)[2], 100) for node in memories}


def _ties(graph: Json) -> list[tuple[str, str, str]]:
    edges = (edge for edge in graph["edges"] if edge["kind"] not in ("contains", "tagged_as"))
    return [(edge["from"], edge["kind"].replace("_", " "), edge["to"]) for edge in edges]


def _entities(name: str) -> str:
    return re.sub(r"[^\w .-]", lambda sign: f"#{ord(sign[0])};", name)
