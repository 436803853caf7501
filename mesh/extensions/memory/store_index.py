"""The index and the graph of a store. Both can be rebuilt from its files."""

from collections.abc import Iterator
from typing import Any

from mesh.extensions.layers.beliefs import contradiction
from mesh.extensions.memory.memories import Memory, overlap
from mesh.extensions.memory.store import StoreContents

Json = dict[str, Any]

_RELATED = 0.22
_MOST_RELATED = 4
_SUMMARY = 140


def index_entries(shelf: StoreContents) -> list[Json]:
    return [
        {
            "id": memory.id,
            "type": memory.type,
            "scope": memory.scope,
            "tags": memory.words("tags"),
            "summary": " ".join(memory.content.lstrip("- ").split())[:_SUMMARY],
            "file": memory.path,
            "author": memory.word("author") or memory.word("author_email") or "unknown",
            "confidence": memory.word("confidence") or "medium",
            "ignored": shelf.options.ignores(memory.path),
            "updated": memory.word("updated"),
            "dependsOn": memory.words("depends_on"),
            "role": memory.words("role", "roles"),
        }
        for memory in shelf.memories
    ]


def graph_of(*shelves: StoreContents) -> Json:
    nodes: dict[str, Json] = {}
    edges: dict[str, Json] = {}
    for shelf in shelves:
        memories = sorted(shelf.active, key=lambda memory: memory.type)
        for memory in memories:
            scope, own = f"scope:{memory.scope}", node_id(memory)
            kind = f"type:{memory.scope}:{memory.type}"
            topics = {f"topic:{memory.scope}:{tag}": tag for tag in memory.words("tags")}
            named = [(scope, 0, memory.scope), (kind, 1, memory.type), (own, 3, memory.title)]
            for name, level, label in (*named, *((key, 2, tag) for key, tag in topics.items())):
                nodes[name] = {"id": name, "kind": name.split(":")[0], "level": level}
                nodes[name]["label"] = label
            found = [
                _edge("contains", scope, kind, "type"),
                _edge("contains", kind, own, "memory"),
                *(_edge("tagged_as", own, topic, "tag") for topic in topics),
                *_ties(memory, memories, shelf),
            ]
            edges |= {edge["id"]: edge for edge in found}
    return {"nodes": list(nodes.values()), "edges": list(edges.values())}


def node_id(memory: Memory) -> str:
    return f"memory:{memory.scope}:{memory.id}"


def _ties(memory: Memory, memories: list[Memory], shelf: StoreContents) -> Iterator[Json]:
    own = node_id(memory)
    for reference in memory.words("depends_on"):
        if (below := shelf.find(reference)) and below in memories:
            yield _edge("depends_on", own, node_id(below), "declared")
    scored = [(overlap(memory.terms, m.terms), m) for m in memories if m is not memory]
    for score, other in sorted(scored, key=lambda pair: -pair[0])[:_MOST_RELATED]:
        if score >= _RELATED:
            ends = sorted((own, node_id(other)))
            kind = "contradicts" if contradiction(memory.content, other.content) else "related_to"
            yield _edge(kind, ends[0], ends[1], "shared words", round(score, 2))


def _edge(kind: str, start: str, end: str, reason: str, weight: float = 1) -> Json:
    ends = {"from": start, "to": end}
    return {
        "id": f"{kind}:{start}->{end}",
        "kind": kind,
        **ends,
        "weight": weight,
        "reason": reason,
    }
