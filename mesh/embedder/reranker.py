"""The cross-encoder in the model's process. It is loaded when a command first asks for it."""

import threading
import time
from typing import Any

from huggingface_hub.constants import HF_HUB_OFFLINE

from mesh.embedder.model_files import RERANKER, has_weights
from mesh.embedder.network import Network
from mesh.embedder.prepare import prepared
from mesh.embedder.progress import cause_of
from mesh.runtime.home import Home

_BUDGET_SECONDS = 0.5
_LOADING_SECONDS = 0.5


class Reranker:
    """One thread asks."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._loader: threading.Thread | None = None
        self._network: Network | None = None
        self._progress = "loading"
        self._failure = ""

    def answer(self, query: str, notes: list[list[str]]) -> dict[str, Any]:
        """Return the ``logits``, or the ``progress`` of loading, or its ``failure``."""
        if self._loader is None:
            self._loader = threading.Thread(target=self._load, daemon=True)
            self._loader.start()
        self._loader.join(_LOADING_SECONDS)
        if self._loader.is_alive():
            return {"progress": f"the reranker is {self._progress}"}
        if self._network is None:
            self._loader = None
            return {"failure": self._failure}
        return {"logits": best_logits(self._network, query, notes, _BUDGET_SECONDS)}

    def _load(self) -> None:
        if HF_HUB_OFFLINE and not has_weights(RERANKER):
            # The converter would take seconds to find that out.
            self._failure = f"{RERANKER} isn't on this machine, and HF_HUB_OFFLINE is set"
            return
        try:
            folder, _ = prepared(self._home, "reranker", RERANKER, self._hear)
            self._network = Network(folder)
        except Exception as error:
            self._failure = cause_of(error)

    def _hear(self, progress: str) -> None:
        self._progress = progress


def best_logits(
    network: Network, query: str, notes: list[list[str]], seconds: float
) -> list[float]:
    """Judge each note by its best passage, and stop when another wouldn't be done in time."""
    began = time.monotonic()
    logits: list[float] = []
    for passages in notes:
        logits.append(max(float(network.run(query, passage)[0]) for passage in passages))
        spent = time.monotonic() - began
        if spent + spent / len(logits) > seconds:
            break
    return logits
