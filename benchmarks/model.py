"""The converted model beside its original: CPU time on one thread, and how far their vectors agree.

The original is timed as sentence-transformers runs it, in the faster of fp32 and bf16 on this
processor, and as our fallback for unconvertible models runs it.
"""

import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from unittest.mock import patch

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from benchmarks import notes
from benchmarks.recall import scratch_home
from benchmarks.timing import interleaved
from mesh.embedder.light_model import LightModel
from mesh.embedder.model import Model, has_fast_bfloat16
from mesh.embedder.model_files import PINNED, RERANKER
from mesh.embedder.network import Network
from mesh.embedder.originals import load
from mesh.embedder.prepare import prepared
from mesh.embedder.reranker import best_logits
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall import rerank
from recall.chunks import chunks_of
from recall.encoder import Encoder, Vectors
from recall.query import text_to_encode
from recall.settings import RecallSettings

NAME = RecallSettings().model
LIGHT, STOCK, FALLBACK = "int8", "sentence-transformers", "our fallback"

_LOADING = {
    LIGHT: "from mesh.embedder.light_model import LightModel\n"
    "from mesh.embedder.prepare import prepared\n"
    "from mesh.runtime.home import Home\n"
    f"LightModel(*prepared(Home.locate(), 'embedder', '{NAME}', print)).encode_queries(['a'])",
    STOCK: "from sentence_transformers import SentenceTransformer as Model\n"
    f"Model('{NAME}', revision='{PINNED[NAME]}', device='cpu', local_files_only=True).encode('a')",
    FALLBACK: f"from mesh.embedder.model import Model\nModel('{NAME}')",
}


class Stock:
    identity = STOCK

    def __init__(self, dtype: torch.dtype) -> None:
        self._model = load(SentenceTransformer, NAME).to(dtype)

    def encode_queries(self, texts: list[str]) -> Vectors:
        return self._model.encode_query(texts, normalize_embeddings=True)

    def encode_passages(self, texts: list[str]) -> Vectors:
        return self._model.encode_document(texts, normalize_embeddings=True)


def main() -> None:
    queries = [text_to_encode(prompt) for prompt in islice(notes.prompts(), 100)]
    passages = [chunk.text for topic in notes.topics() for chunk in chunks_of("", "", topic[-1])]
    passages = passages[:96]
    # Both models take their number of threads from the number of cores.
    with scratch_home() as home, patch("mesh.embedder.machine._MOST_THREADS", 1):
        torch.set_num_threads(1)
        light = LightModel(*prepared(home, "embedder", NAME, lambda _: None))
        exact = Stock(torch.float32)
        stock = Stock(torch.bfloat16) if has_fast_bfloat16() else exact
        models: dict[str, Encoder] = {LIGHT: light, STOCK: stock, FALLBACK: Model(NAME)}

        print(f"| What | {LIGHT} | Times as fast as {STOCK} | as {FALLBACK} | Target |")
        print("|---|---|---|---|---|")
        encoders = {name: model.encode_queries for name, model in models.items()}
        compare("Encoding a query", in_turn(encoders, queries, 1), 2)
        encoders = {name: model.encode_passages for name, model in models.items()}
        compare("Indexing 8 passages", in_turn(encoders, passages, 8), 1.8)
        loads = {name: partial(loading, home, code) for name, code in _LOADING.items()}
        compare("Loading", interleaved(loads, 3), 4)

        print_agreement(light, exact, queries, passages)
        print_reranking(home, queries, passages)


def in_turn(
    encoders: dict[str, Callable[[list[str]], Vectors]], texts: list[str], size: int
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in encoders}
    for at in range(0, len(texts), size):
        for name, encode in encoders.items():
            times[name].append(cpu_seconds(partial(encode, texts[at : at + size])))
    return times


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def loading(home: Home, code: str) -> float:
    """Return the CPU time of a new process until its first vector."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-I", "-c", f"{code}\nimport os\nos._exit(0)"]
    environ = processes.environment(home) | {"OMP_NUM_THREADS": "1"}
    subprocess.run(command, env=environ, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def compare(what: str, times: dict[str, list[float]], target: float) -> None:
    light, stock, fallback = (statistics.median(times[name]) for name in (LIGHT, STOCK, FALLBACK))
    ratios = f"{stock / light:.2f} | {fallback / light:.2f}"
    print(f"| {what} | {light * 1000:,.0f} ms | {ratios} | {target:g} |", flush=True)


def print_agreement(
    light: Encoder, exact: Encoder, queries: list[str], passages: list[str]
) -> None:
    ours = np.concatenate([light.encode_queries(queries), light.encode_passages(passages)])
    theirs = np.concatenate([exact.encode_queries(queries), exact.encode_passages(passages)])
    cosines = (ours * theirs).sum(axis=1)
    print(f"\nCosine with fp32 on {len(cosines)} texts (target 0.995):", end=" ")
    print(f"mean {cosines.mean():.4f}, least {cosines.min():.4f}")


def print_reranking(home: Home, queries: list[str], passages: list[str]) -> None:
    network = Network(prepared(home, "reranker", RERANKER, lambda _: None)[0])
    full = sorted(passages, key=len)[-2 * rerank.NOTES :]
    pairs = [full[at : at + 2] for at in range(0, len(full), 2)]
    english = list(filter(rerank.is_english, queries))[:10]
    times = [cpu_seconds(partial(best_logits, network, query, pairs, 60)) for query in english]
    print(f"Reranking {len(full)} full passages: {statistics.median(times) * 1000:.0f} ms")
