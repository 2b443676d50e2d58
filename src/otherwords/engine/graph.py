"""Writing an ONNX graph, node by node."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_RUNTIME_OPS = ("MatMulIntegerToFloat", "BiasGelu", "FastGelu", "FusedMatMul")
_RUNTIME_DOMAIN = "com.microsoft"


class Graph:
    """Values are names. An array given as an input becomes a constant."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._quantised: dict[str, tuple[str, str]] = {}  # rows -> their levels and peaks

    def input(self, name: str, dtype: type, rank: int) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def ops(self, kind: str, count: int, *inputs: Any, **attributes: Any) -> list[str]:
        """A node with this many outputs."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = [f"{kind}_{len(self._nodes)}_{number}" for number in range(count)]
        domain = _RUNTIME_DOMAIN if kind in _RUNTIME_OPS else None
        self._nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs

    def int8_product(self, rows: str, weight: np.ndarray) -> str:
        """`rows @ weight.T` in integers, with a scale for each row and for each output.

        With the runtime's own single scale a batch, a score would depend on its neighbours.
        """
        # 7 bits: without VNNI, x86 adds pairs of products in 16 bits, and 8 would saturate.
        scales = np.abs(weight).max(axis=1) / 63 + 1e-12
        levels = np.rint(weight.T / scales).astype(np.int8)
        step, zero = np.float32(1 / 127), np.uint8(128)
        if rows not in self._quantised:
            peak = self.op("ReduceMax", self.op("Abs", rows), np.array([-1]))
            scaled = self.op("Div", rows, peak)
            self._quantised[rows] = self.op("QuantizeLinear", scaled, step, zero), peak
        quantised, peak = self._quantised[rows]
        product = self.op("MatMulIntegerToFloat", quantised, levels, step, scales, zero)
        return self.op("Mul", product, peak)

    def save(self, outputs: Sequence[str], path: Path, integers: Sequence[str] = ()) -> None:
        """Outputs are floats, but for those that are named in `integers`."""
        kinds = dict.fromkeys(outputs, onnx.TensorProto.FLOAT)
        kinds |= dict.fromkeys(integers, onnx.TensorProto.INT64)
        results = [helper.make_tensor_value_info(*output, None) for output in kinds.items()]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.name}.data")

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
