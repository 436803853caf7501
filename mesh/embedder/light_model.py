"""An embedding model in int8, with no torch."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from mesh.embedder.converted import Manifest
from mesh.embedder.machine import thread_count
from mesh.embedder.network import Network
from recall.encoder import Vectors


class LightModel:
    """A `recall.encoder.Encoder`."""

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._network, self._manifest = Network(folder), manifest
        self.identity = manifest.identity

    def encode_queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode([self._manifest.query_prefix + text for text in texts])

    def encode_passages(self, texts: Sequence[str]) -> Vectors:
        return self._encode([self._manifest.passage_prefix + text for text in texts])

    def _encode(self, texts: list[str]) -> Vectors:
        threads = min(thread_count(), len(texts))
        if threads == 1:
            rows = np.stack([self._network.run(text) for text in texts])
        else:
            # New threads each time, since they take their priority from the one that starts them.
            with ThreadPoolExecutor(threads) as pool:
                rows = np.stack(list(pool.map(self._network.run, texts)))
        vectors: Vectors = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        return vectors
