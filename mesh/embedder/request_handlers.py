"""What the embedder says to its clients. Each connection carries one request."""

import json
import socket
from pathlib import Path
from typing import Any

from mesh.embedder.child import Child, Unavailable
from mesh.embedder.indexer import Indexer
from mesh.runtime import sockets
from recall.schema import Selection

Message = dict[str, Any]

# A person who runs a command has perhaps just mended the network.
_COMMAND_RETRY_SECONDS = 30.0
_BATCH = 8


def answer(request: Message, connection: socket.socket, child: Child, indexer: Indexer) -> Message:
    try:
        match request["ask"]:
            case "search":
                return _search(request, connection, child, indexer)
            case "encode":
                return _encode(request, child)
            case "rerank":
                return child.rerank(request["query"], request["notes"], request["patience"])
            case _:
                return _progress(request, child, indexer)
    except Unavailable:
        return {"reason": child.reason or "the model is busy"}


def _search(request: Message, connection: socket.socket, child: Child, indexer: Indexer) -> Message:
    """Encode the query while the client searches by words, then hear what it found."""
    try:
        (vector,) = child.encode_now([request["text"]], request["patience"])
    finally:
        found = json.loads(sockets.receive(connection))
    embedding = indexer.store(Path(request["store"])).embedding
    scale = indexer.scale
    if embedding is None or scale is None:
        return {"reason": "the vectors are loading", "vector": vector.tolist()}
    query, selection = scale.distinctive(vector), _selection(found["selection"])
    closeness = embedding.closeness(query, selection, found["notes"], found["nearest"])
    return {
        "closeness": list(closeness.items()),
        "conversation": scale.conversation(vector),
        "vector": vector.tolist(),
    }


def _encode(request: Message, child: Child) -> Message:
    texts = request["texts"]
    if len(texts) == 1:
        return {"vectors": child.encode_now(texts, request["patience"]).tolist()}
    batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
    return {"vectors": [row for batch in batches for row in child.encode_queries(batch).tolist()]}


def _progress(request: Message, child: Child, indexer: Indexer) -> Message:
    """Say what a waiting command still waits for, and put that first."""
    child.load(_COMMAND_RETRY_SECONDS)
    if child.failed_at or indexer.failure:
        return {"failure": child.reason if child.failed_at else indexer.failure}
    if "store" not in request:
        return {"reason": child.reason, "waiting": 0}
    store = indexer.store(Path(request["store"]))
    store.awaited = selection = _selection(request["selection"])
    indexer.wake.set()
    embedding = store.embedding
    if child.reason or embedding is None or embedding.version != request["version"]:
        return {"reason": child.reason or "the vectors are loading"}
    return {"waiting": embedding.waiting(selection)}


def _selection(parts: list[Any]) -> Selection:
    folders, added, hidden = parts
    return Selection(None if folders is None else tuple(folders), tuple(added), tuple(hidden))
