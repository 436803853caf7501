"""Convert a model, and keep the result only if it answers as the original does."""

import shutil
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from mesh.embedder.conversion.export import export_embedder, export_reranker
from mesh.embedder.conversion.graph import Unconvertible
from mesh.embedder.converted import Manifest
from mesh.embedder.light_model import LightModel
from mesh.embedder.machine import thread_count
from mesh.embedder.network import Network
from mesh.embedder.originals import Original, identity_of, load
from mesh.embedder.progress import Tell, cause_of, telling_download
from recall.scale import SAMPLES

_LEAST_COSINE = 0.995
_MOST_LOGIT_ERROR = 0.5
_WRITING = "being converted: step 2 of 3, writing it in int8"
_CHECKING = "being converted: step 3 of 3, comparing it with the original"

_QUERIES = [question for question, _ in SAMPLES[:6]] + ["배포는 언제 해?", "连接池的上限是多少？"]
# The last is longer than any window of attention.
_PASSAGES = [note for _, note in SAMPLES[:4]] + ["\n".join(note for _, note in SAMPLES[4:14])]


def convert_embedder(name: str, folder: Path, tell: Tell) -> Manifest:
    model = _original(SentenceTransformer, name, tell)
    manifest = Manifest(
        identity_of(name, model),
        query_prefix=_prefix(model, "query"),
        passage_prefix=_prefix(model, "document", "passage", "corpus"),
    )
    try:
        tell(_WRITING)
        folder.mkdir(parents=True, exist_ok=True)
        export_embedder(model, folder)
        tell(_CHECKING)
        _compare(model, LightModel(folder, manifest))
    except (OSError, MemoryError):
        raise
    except Exception as error:
        # Whatever about this model or this version of transformers we didn't foresee, it can run.
        shutil.rmtree(folder)
        return Manifest(refusal=cause_of(error))
    return manifest


def convert_reranker(name: str, folder: Path, tell: Tell) -> Manifest:
    model = _original(CrossEncoder, name, tell)
    tell(_WRITING)
    folder.mkdir(parents=True, exist_ok=True)
    export_reranker(model, folder)
    tell(_CHECKING)
    network = Network(folder)
    expected = model.predict(list(SAMPLES), activation_fn=torch.nn.Identity())
    logits = np.concatenate([network.run(*pair) for pair in SAMPLES])
    if not np.allclose(logits, expected, atol=_MOST_LOGIT_ERROR):
        raise Unconvertible("in int8 it scores differently")
    return Manifest()


CONVERTERS = {"embedder": convert_embedder, "reranker": convert_reranker}


def _original(kind: type[Original], name: str, tell: Tell) -> Original:
    torch.set_num_threads(thread_count())
    return load(kind, name, lambda: telling_download(name, tell)).float().eval()


def _prefix(model: SentenceTransformer, *names: str) -> str:
    """Choose among the model's prompts as `encode_query` and `encode_document` do."""
    for name in (*names, model.default_prompt_name):
        if name in model.prompts:
            return model.prompts[name] or ""
    return ""


def _compare(original: SentenceTransformer, light: LightModel) -> None:
    queries = original.encode_query(_QUERIES, normalize_embeddings=True)
    passages = original.encode_document(_PASSAGES, batch_size=1, normalize_embeddings=True)
    expected = np.concatenate([queries, passages])
    found = np.concatenate([light.encode_queries(_QUERIES), light.encode_passages(_PASSAGES)])
    worst = float((expected * found).sum(axis=1).min())
    if not worst >= _LEAST_COSINE:
        raise Unconvertible(f"in int8 its vectors have a cosine of only {worst:.3f} with its own")
