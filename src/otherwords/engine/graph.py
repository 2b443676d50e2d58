"""Writing an ONNX graph, node by node."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_RUNTIME_OPS = ("MatMulIntegerToFloat", "BiasGelu")
_RUNTIME_DOMAIN = "com.microsoft"


class Graph:
    """Values are names. An array given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []

    def input(self, name: str, dtype: type, rank: int) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else None
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def int8_product(self, rows: str, weight: np.ndarray) -> str:
        """`rows @ weight.T` in integers, with a scale for each row and for each output.

        With the runtime's own single scale a batch, a score would depend on its neighbours.
        """
        # 7 bits: without VNNI, x86 adds pairs of products in 16 bits, and 8 would saturate.
        scales = np.abs(weight).max(axis=1) / 63 + 1e-12
        levels = np.rint(weight.T / scales).astype(np.int8)
        peak = self.op("ReduceMax", self.op("Abs", rows), np.array([-1]))
        step, zero = np.float32(1 / 127), np.uint8(128)
        quantised = self.op("QuantizeLinear", self.op("Div", rows, peak), step, zero)
        product = self.op("MatMulIntegerToFloat", quantised, levels, step, scales, zero)
        return self.op("Mul", product, peak)

    def save(self, output: str, path: Path) -> None:
        result = helper.make_tensor_value_info(output, onnx.TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, [result], self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.name}.data")

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
