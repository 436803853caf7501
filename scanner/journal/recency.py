"""Which contracts are still of everyday interest, known without folding the others."""

from collections.abc import Collection, Iterable
from itertools import islice


class Recency:
    def __init__(self) -> None:
        self.closed: set[str] = set()
        """Those that were closed when last folded, if nothing has happened to them since."""
        self.unfinished: set[str] = set()
        """Those whose work isn't in main yet, or fails there."""
        self.taken: set[str] = set()
        """Those that anyone has answered, and that may therefore have a holder."""
        self._order: dict[str, None] = {}

    def touch(self, key: str) -> None:
        self.closed.discard(key)
        self._order.pop(key, None)
        self._order[key] = None

    def maybe_open(self) -> set[str]:
        return self._order.keys() - self.closed

    def latest_closed(self, count: int, among: Collection[str]) -> Iterable[str]:
        keys = (key for key in reversed(self._order) if key in among and key in self.closed)
        return islice(keys, count)
