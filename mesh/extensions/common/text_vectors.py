"""Vectors of short texts, read as a prompt is. Each is encoded once and then kept in the cache."""

import hashlib
import time
from array import array
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

from mesh.embedder.model_files import folder_of
from mesh.runtime.home import Home
from recall.vector_cache import VectorCache

Vector = Sequence[float]

_AT_ONCE = 64


@dataclass(frozen=True, slots=True)
class Vectors:
    home: Home
    model: str

    def of(self, texts: Iterable[str], *, wait: bool = True) -> dict[str, Vector] | None:
        """Return a vector for each text, or nothing. Without ``wait`` only the cache is asked."""
        keys = {text: _key(text) for text in texts}
        with closing(VectorCache(self.home.cache)) as cache:
            stored = cache.get(self._identity(), keys.values(), time.time())
        found: dict[str, Vector] = {
            t: array("f", stored[k]) for t, k in keys.items() if k in stored
        }
        # Texts of one length waste no time on padding.
        missing = sorted(keys.keys() - found.keys(), key=lambda text: (len(text), text))
        for at in range(0, len(missing), _AT_ONCE):
            if not wait or (encoded := self._encode(missing[at : at + _AT_ONCE])) is None:
                return None
            self.keep(encoded)
            found |= encoded
        return found

    def keep(self, vectors: Mapping[str, Vector]) -> None:
        rows = {_key(text): array("f", vector).tobytes() for text, vector in vectors.items()}
        with closing(VectorCache(self.home.cache)) as cache:
            cache.put(self._identity(), rows, time.time())

    def why_not(self) -> str:
        """Say why there are no vectors."""
        from mesh.embedder import client
        from recall.settings import RecallSettings

        reason = client.status(self.home, RecallSettings(model=self.model)).reason
        return reason or "the model didn't answer"

    def _encode(self, texts: list[str]) -> dict[str, Vector] | None:
        from mesh.embedder import client

        rows = client.encode(self.home, texts, wait=True)
        return {t: array("f", row) for t, row in zip(texts, rows, strict=True)} if rows else None

    def _identity(self) -> str:
        """Return the key under which this model's vectors are cached.

        A model's folder can come to hold other weights.
        """
        folder = folder_of(self.home, self.model)
        files = folder.glob("*") if folder and self.model else ()
        return f"queries {self.model} {max((file.lstat().st_mtime for file in files), default=0)}"


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
