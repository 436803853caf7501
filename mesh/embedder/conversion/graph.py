"""An ONNX graph in the making, and the int8 layers that all architectures share.

Each graph reads one text: ``tokens`` holds its rows of the vocabulary, in the shape
(1, tokens, width).
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

Weights = NDArray[Any]
Input = str | Weights | list[int]
"""The name of a value in the graph, or a constant."""

RUNTIME = "com.microsoft"
"""The domain of ONNX Runtime's own operators."""

_OPERATOR_SETS = {"": 17, RUNTIME: 1}
_FILE_VERSION = 9
# A processor without VNNI sums two products in 16 bits, which 8-bit weights would overflow.
_LARGEST_WEIGHT = 63
_BLOCK = 32
_TINY = np.array([1e-9], np.float32)


class Unconvertible(Exception):
    """The model has to be run by sentence-transformers. The message says why."""


class Graph:
    def __init__(self) -> None:
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self.tokens = self.input("tokens", onnx.TensorProto.FLOAT)

    def input(self, name: str, kind: int) -> str:
        self._inputs.append(onnx.helper.make_tensor_value_info(name, kind, None))
        return name

    def constant(self, value: Weights | list[int]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, operator: str, *inputs: Input, **attributes: Any) -> str:
        """Add a node, and return the name of its result."""
        return self._node(operator, inputs, 1, attributes)[0]

    def split(self, x: str, parts: int) -> list[str]:
        return self._node("Split", [x], parts, {"axis": -1})

    def first_token(self, x: str, axis: int = 1) -> str:
        return self.add("Slice", x, [0], [1], [axis])

    def positions(self) -> str:
        """Return 0, 1, 2 and so on, one number for each token."""
        count = self.add("Squeeze", self.add("Shape", self.tokens, start=1, end=2))
        return self.add("Range", np.array(0), count, np.array(1))

    def linear(self, x: str, matrix: Weights) -> str:
        """Multiply in int8. One scale serves all of ``x``, so it must have no outliers."""
        scales = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT + _TINY
        steps = np.rint(matrix.T / scales).astype(np.int8)
        return self.add("DynamicQuantizeMatMul", x, steps, scales, domain=RUNTIME)

    def linear_by_token(self, x: str, matrix: Weights) -> str:
        """Multiply in int8 with a scale for each token, so that no loud one drowns the rest."""
        largest = self.add("ReduceMax", self.add("Abs", x), axes=[-1])
        size = self.add("Add", largest, _TINY)
        return self.add("Mul", self.linear(self.add("Div", x, size), matrix), size)

    def linear_with_outliers(self, x: str, matrix: Weights) -> str:
        """Multiply in int8, with each dimension spread over its neighbours so that it cancels."""
        width, spread = matrix.shape[1], _hadamard()
        if width % _BLOCK:
            return self.linear_by_token(x, matrix)
        blocks = self.add("MatMul", self.add("Reshape", x, [-1, _BLOCK]), spread)
        undoing = (matrix.reshape(-1, _BLOCK) @ spread).reshape(matrix.shape)
        return self.linear_by_token(self.add("Reshape", blocks, [1, -1, width]), undoing)

    def model(self, result: str) -> onnx.ModelProto:
        output = onnx.helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)
        graph = onnx.helper.make_graph(
            self._nodes, "model", self._inputs, [output], self._constants
        )
        sets = [onnx.helper.make_opsetid(*item) for item in _OPERATOR_SETS.items()]
        return onnx.helper.make_model(graph, opset_imports=sets, ir_version=_FILE_VERSION)

    def _node(
        self, operator: str, inputs: Sequence[Input], outputs: int, attributes: dict[str, Any]
    ) -> list[str]:
        names = [given if isinstance(given, str) else self.constant(given) for given in inputs]
        results = [f"{operator}_{len(self._nodes)}_{number}" for number in range(outputs)]
        self._nodes.append(onnx.helper.make_node(operator, names, results, **attributes))
        return results


def weights_of(tensor: Any) -> Weights:
    """Return a torch tensor as an array of float32."""
    return np.asarray(tensor.detach().float().numpy())


def activated(graph: Graph, x: str, function: str) -> str:
    if function == "gelu":
        return graph.add("Gelu", x, domain=RUNTIME)
    if function == "silu":
        return graph.add("QuickGelu", x, domain=RUNTIME, alpha=1.0)
    raise Unconvertible(f"its activation is {function}")


def _hadamard() -> Weights:
    """Return an orthogonal matrix whose entries all have one size."""
    step = np.array([[1, 1], [1, -1]]) / np.sqrt(2)
    matrix = step
    while len(matrix) < _BLOCK:
        matrix = np.kron(matrix, step)
    return np.asarray(matrix, np.float32)
