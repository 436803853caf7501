"""Write a loaded model's network, vocabulary and tokenizer into a folder."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from sentence_transformers import CrossEncoder, SentenceTransformer
from tokenizers import Tokenizer

from mesh.embedder.conversion import bert, modernbert
from mesh.embedder.conversion.graph import Graph, Unconvertible, weights_of
from mesh.embedder.converted import NETWORK, TOKENIZER, VOCABULARY

_ARCHITECTURES = {"bert": bert.add_encoder, "modernbert": modernbert.add_encoder}
_STEPS = (["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"])


def export_embedder(model: SentenceTransformer, folder: Path) -> None:
    steps = [type(module).__name__ for module in model]
    if steps not in _STEPS:
        raise Unconvertible(f"its steps are {', '.join(steps)}")
    network: Any = model[0].auto_model
    architecture, pooling = network.config.model_type, model[1].pooling_mode
    if architecture not in _ARCHITECTURES:
        raise Unconvertible(f"its architecture is {architecture}")
    if pooling not in ("cls", "mean"):
        raise Unconvertible(f"its pooling is {pooling}")

    graph = Graph()
    states = _ARCHITECTURES[architecture](graph, network, _most_tokens(model), pooling == "cls")
    onnx.save(graph.model(graph.add("ReduceMean", states, axes=[1])), folder / NETWORK)
    _export_words(model, network, folder)


def export_reranker(model: CrossEncoder, folder: Path) -> None:
    network: Any = model.model
    graph = Graph()
    first_state = bert.add_encoder(graph, network.bert, _most_tokens(model), first_only=True)
    onnx.save(graph.model(bert.add_classifier(graph, network, first_state)), folder / NETWORK)
    _export_words(model, network, folder)


def _export_words(model: SentenceTransformer | CrossEncoder, network: Any, folder: Path) -> None:
    if not hasattr(model.tokenizer, "backend_tokenizer"):
        raise Unconvertible("its tokenizer is written in Python")
    tokenizer = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    tokenizer.no_padding()
    tokenizer.enable_truncation(_most_tokens(model))
    # Its own `save` reports a full disk as a plain Exception, which would count against the model.
    (folder / TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    rows = weights_of(network.get_input_embeddings().weight)
    np.save(folder / VOCABULARY, rows.astype(np.float16))


def _most_tokens(model: SentenceTransformer | CrossEncoder) -> int:
    assert model.max_seq_length
    return int(model.max_seq_length)
