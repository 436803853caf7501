"""BERT, the architecture of MiniLM, E5, BGE and the reranker."""

from typing import Any

import numpy as np
import onnx

from mesh.embedder.conversion.graph import RUNTIME, Graph, activated, weights_of


def add_encoder(graph: Graph, model: Any, most_tokens: int, first_only: bool) -> str:
    """Return the states of all tokens, or with less work only that of the first."""
    layers = model.encoder.layer
    x = _embedded(graph, model.embeddings, most_tokens)
    for layer in layers:
        x = _attention(graph, x, layer.attention, first_only and layer is layers[-1])
        wide = activated(graph, _dense(graph, x, layer.intermediate.dense), model.config.hidden_act)
        x = _output(graph, wide, x, layer.output)
    return x


def add_classifier(graph: Graph, model: Any, first_state: str) -> str:
    """Return the logit that a cross-encoder gives."""
    pooled = graph.add("Tanh", _exact(graph, first_state, model.bert.pooler.dense))
    return _exact(graph, pooled, model.classifier)


def _embedded(graph: Graph, embeddings: Any, most_tokens: int) -> str:
    segments = graph.input("segments", onnx.TensorProto.INT64)
    by_segment = weights_of(embeddings.token_type_embeddings.weight)
    by_position = weights_of(embeddings.position_embeddings.weight)[:most_tokens]
    x = graph.add("Add", graph.tokens, graph.add("Gather", by_segment, segments))
    x = graph.add("Add", x, graph.add("Gather", by_position, graph.positions()))
    return _normed(graph, x, embeddings.LayerNorm)


def _attention(graph: Graph, x: str, attention: Any, first_only: bool) -> str:
    own = attention.self
    queries, keys, values = graph.split(_dense(graph, x, own.query, own.key, own.value), 3)
    if first_only:
        queries, x = graph.first_token(queries), graph.first_token(x)
    heads = own.num_attention_heads
    seen = graph.add("MultiHeadAttention", queries, keys, values, domain=RUNTIME, num_heads=heads)
    return _output(graph, seen, x, attention.output)


def _output(graph: Graph, x: str, residual: str, output: Any) -> str:
    summed = graph.add("Add", _dense(graph, x, output.dense), residual)
    return _normed(graph, summed, output.LayerNorm)


def _dense(graph: Graph, x: str, *linears: Any) -> str:
    """Apply one linear layer, or several side by side."""
    matrix = np.concatenate([weights_of(linear.weight) for linear in linears])
    bias = np.concatenate([weights_of(linear.bias) for linear in linears])
    return graph.add("Add", graph.linear_with_outliers(x, matrix), bias)


def _exact(graph: Graph, x: str, linear: Any) -> str:
    product = graph.add("MatMul", x, weights_of(linear.weight).T)
    return graph.add("Add", product, weights_of(linear.bias))


def _normed(graph: Graph, x: str, norm: Any) -> str:
    gain, bias = weights_of(norm.weight), weights_of(norm.bias)
    return graph.add("LayerNormalization", x, gain, bias, epsilon=norm.eps)
