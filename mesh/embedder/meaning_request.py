"""Ask the embedder how close the notes are to one query."""

from dataclasses import astuple
from pathlib import Path

from mesh.embedder.link import Link, Message
from mesh.runtime.home import Home
from recall.query import text_to_encode
from recall.schema import Selection
from recall.search import Closeness


class MeaningRequest:
    """The embedder encodes the query while we search by words, and is then told what we found.

    Until `send` is called it gives no closeness, for the ``reason`` that it was made with.
    """

    def __init__(self, reason: str | None) -> None:
        self._link: Link | None = None
        self._reply: Message = {"reason": reason}

    def send(self, home: Home, model: str, store: Path, query: str, seconds: float) -> None:
        request = {"ask": "search", "store": str(store), "text": text_to_encode(query)}
        self._link = Link(home, model, seconds, request)

    def closeness(self, selection: Selection, notes: list[int], nearest: int) -> Closeness | None:
        if self._link:
            self._link.send({"selection": astuple(selection), "notes": notes, "nearest": nearest})
            self._reply |= self._link.reply()
            self._link = None
        return dict(self._reply["closeness"]) if "closeness" in self._reply else None

    def conversation(self) -> float:
        return float(self._reply.get("conversation", 0.0))

    @property
    def reason(self) -> str | None:
        """Why the search went by words only."""
        reason: str | None = self._reply.get("failure") or self._reply["reason"]
        return reason

    @property
    def vector(self) -> list[float] | None:
        return self._reply.get("vector")

    def close(self) -> None:
        if self._link:
            self._link.close()
