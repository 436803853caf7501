"""ModernBERT, the architecture of the default model.

A few of its activations are huge and would take the whole range of a byte. So the residual stream
is kept centred and rotated, which changes no result but spreads them over all dimensions. The
weights that read and write the stream have the rotation folded in.
"""

from typing import Any

import numpy as np

from mesh.embedder.conversion.graph import (
    RUNTIME,
    Graph,
    Unconvertible,
    Weights,
    activated,
    weights_of,
)


def add_encoder(graph: Graph, model: Any, most_tokens: int, first_only: bool) -> str:
    """Return the states of all tokens, or with less work only that of the first."""
    config = model.config
    if config.attention_bias or config.mlp_bias or config.norm_bias:
        raise Unconvertible("its layers have biases")
    return _Encoder(graph, model, most_tokens).states(first_only)


class _Encoder:
    def __init__(self, graph: Graph, model: Any, most_tokens: int) -> None:
        self._graph, self._model, self._config = graph, model, model.config
        width = self._config.hidden_size
        noise = np.random.default_rng(0).normal(size=(width, width))
        self._rotation = np.linalg.qr(noise)[0].astype(np.float32)
        self._into_stream = self._rotation - self._rotation.mean(axis=0)
        self._waves = {
            kind: self._rotary_waves(kind, most_tokens)
            for kind in sorted({*self._config.layer_types})
        }
        self._window = self._window_mask()

    def states(self, first_only: bool) -> str:
        graph, layers = self._graph, self._model.layers
        tokens = self._normed(graph.tokens, self._model.embeddings.norm)
        x = graph.add("MatMul", tokens, self._into_stream)
        for layer in layers:
            matrix = weights_of(layer.attn.Wqkv.weight)
            if layer is layers[0]:
                rotated = graph.add("MatMul", tokens, self._rotation)
                projected = graph.linear(rotated, matrix @ self._rotation)
            else:
                projected = self._read(x, layer.attn_norm, matrix)
            is_cut = first_only and layer is layers[-1]
            if is_cut:
                x = graph.first_token(x)
            x = graph.add("Add", x, self._attention(projected, layer, is_cut))
            x = graph.add("Add", x, self._feed_forward(x, layer))
        return self._normed(graph.add("MatMul", x, self._rotation.T), self._model.final_norm)

    def _attention(self, projected: str, layer: Any, first_only: bool) -> str:
        graph, waves = self._graph, self._waves[layer.attention_type]
        queries, keys, values = graph.split(projected, 3)
        queries = graph.add("RotaryEmbedding", queries, [0], *waves, domain=RUNTIME)
        keys = graph.add("RotaryEmbedding", keys, [0], *waves, domain=RUNTIME)
        inputs = [graph.first_token(queries) if first_only else queries, keys, values]
        if layer.attention_type == "sliding_attention":
            window = graph.first_token(self._window, axis=2) if first_only else self._window
            # The two inputs left out are a bias and a mask for padding.
            inputs += ["", "", window]
        heads = self._config.num_attention_heads
        seen = graph.add("MultiHeadAttention", *inputs, domain=RUNTIME, num_heads=heads)
        return graph.linear_by_token(seen, self._writing(layer.attn.Wo))

    def _feed_forward(self, x: str, layer: Any) -> str:
        graph = self._graph
        wide = self._read(x, layer.mlp_norm, weights_of(layer.mlp.Wi.weight))
        values, gates = graph.split(wide, 2)
        gated = graph.add("Mul", activated(graph, values, self._config.hidden_activation), gates)
        return graph.linear_with_outliers(gated, self._writing(layer.mlp.Wo))

    def _read(self, x: str, norm: Any, matrix: Weights) -> str:
        """Add a layer norm and the linear layer that follows it.

        On a centred stream a layer norm only sets the length, which no rotation changes.
        """
        ones = np.ones(self._config.hidden_size, np.float32)
        scaled = self._graph.add("SimplifiedLayerNormalization", x, ones, epsilon=norm.eps)
        return self._graph.linear(scaled, matrix * weights_of(norm.weight) @ self._rotation)

    def _writing(self, linear: Any) -> Weights:
        return np.asarray(self._into_stream.T @ weights_of(linear.weight))

    def _normed(self, x: str, norm: Any) -> str:
        return self._graph.add("LayerNormalization", x, weights_of(norm.weight), epsilon=norm.eps)

    def _rotary_waves(self, kind: str, most_tokens: int) -> tuple[str, str]:
        parameters = self._config.rope_parameters[kind]
        if parameters["rope_type"] != "default":
            raise Unconvertible(f"its positions are of the kind {parameters['rope_type']}")
        head = self._config.hidden_size // self._config.num_attention_heads
        frequencies = parameters["rope_theta"] ** -(np.arange(0, head, 2) / head)
        angles = np.outer(np.arange(most_tokens), frequencies)
        cosines, sines = np.cos(angles).astype(np.float32), np.sin(angles).astype(np.float32)
        return self._graph.constant(cosines), self._graph.constant(sines)

    def _window_mask(self) -> str:
        """Return what to add to attention scores so that a token sees only its neighbours."""
        graph = self._graph
        columns = graph.add("Reshape", graph.positions(), [1, 1, 1, -1])
        rows = graph.add("Reshape", columns, [1, 1, -1, 1])
        distances = graph.add("Abs", graph.add("Sub", rows, columns))
        is_far = graph.add("Greater", distances, [self._config.local_attention // 2])
        return graph.add("Where", is_far, np.array([-1e9], np.float32), np.zeros(1, np.float32))
