"""A small builder of ONNX graphs, with the layers that transformer encoders are made of."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FastGelu", "MultiHeadAttention", "QLinearAdd"}
# Seven bits: AVX2 adds two byte products in 16 bits, which full-range weights would overflow.
_WEIGHT_RANGE = 63


def rounded(weight: Array) -> tuple[Array, Array]:
    """In whole steps, and the size of a step for each output."""
    scale = np.maximum(np.abs(weight).reshape(len(weight), -1).max(axis=1), 1e-12) / _WEIGHT_RANGE
    return np.round(weight.T / scale).T.astype(np.int8), scale


class Graph:
    """Methods return the name of their result."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        return self.several(kind, 1, *inputs, **attributes)[0]

    def several(self, kind: str, count: int, *inputs: str | Array, **attributes: Any) -> list[str]:
        """An operator with so many results."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"v{len(self._nodes)}.{number}" for number in range(count)]
        domain = "com.microsoft" if kind in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(kind, names, results, domain=domain, **attributes))
        return results

    def _constant(self, value: Array) -> str:
        value = value.astype(np.float32) if value.dtype.kind == "f" else value
        self._constants.append(numpy_helper.from_array(np.asarray(value, order="C"), f"c{len(self._constants)}"))
        return self._constants[-1].name

    def linear(self, x: str, weight: Array, bias: Array | None = None) -> str:
        """`weight` is (outputs, inputs), as torch keeps it."""
        product = self.op("MatMul", x, weight.T)
        return product if bias is None else self.op("Add", product, bias)

    def int8_linear(self, x: str, weight: Array, bias: Array | None = None) -> str:
        whole, scale = rounded(weight)
        return self.op("DynamicQuantizeMatMul", x, whole.T, scale, *(() if bias is None else ("", bias)))

    def layer_norm(self, x: str, gain: Array, bias: Array, epsilon: float) -> str:
        return self.op("LayerNormalization", x, gain, bias, epsilon=epsilon)

    def save(self, result: str, path: Path) -> None:
        """With one input named `x`, of shape (batch, tokens, features)."""
        self.save_several({"x": np.float32}, [result], path)

    def save_several(self, inputs: Mapping[str, Any], results: Sequence[str], path: Path) -> None:
        given = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None)
            for name, kind in inputs.items()
        ]
        made = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in results]
        graph = helper.make_graph(self._nodes, path.stem, given, made, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        # Weights in a file of their own are mapped and not parsed, so they load in half the time.
        onnx.save(model, path, save_as_external_data=True, location="weights.bin")
