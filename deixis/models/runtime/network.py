"""Writing a transformer as an ONNX graph, straight from its weights."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Array = NDArray[Any]
FUSED = "com.microsoft"
ONE, ZERO = np.array(1, np.float32), np.array(128, np.uint8)


class Network:
    """Each method adds a layer and returns the name of its output. The input is "x"."""

    def __init__(self, weights: dict[str, Array], epsilon: float, int8: bool = False) -> None:
        self.weights, self.epsilon, self.int8 = weights, epsilon, int8
        self._nodes: list[Any] = []
        self._constants: dict[str, Array] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

    def op(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for each in inputs:
            if not isinstance(each, str):
                self._constants[name := f"c{len(self._constants)}"] = np.asarray(each, order="C")
            names.append(each if isinstance(each, str) else name)
        self._nodes.append(helper.make_node(kind, names, [f"n{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def linear(self, x: str, name: str, exact: bool = False) -> str:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        if exact or not self.int8:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        if x not in self._quantised:
            # Each token has its own scale, so no input changes another's result.
            most = self.op("ReduceMax", self.op("Abs", x), axes=[-1])
            step = self.op("Div", most, ONE * 127)
            self._quantised[x] = self.op("QuantizeLinear", self.op("Div", x, step), ONE, ZERO), step
        whole, step = self._quantised[x]
        # Larger weights than 64 would overflow on CPUs that lack VNNI.
        steps = abs(weight).max(1) / 64
        table = np.rint(weight / steps[:, None]).astype(np.int8).T
        product = self.op("MatMulIntegerToFloat", whole, table, ONE, steps, ZERO, domain=FUSED)
        return self.op("Add", self.op("Mul", product, step), bias)

    def norm(self, x: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.op("LayerNormalization", x, scale, shift, epsilon=self.epsilon)

    def attention(self, three: Sequence[str], heads: int) -> str:
        """Of queries, keys and values."""
        return self.op("MultiHeadAttention", *three, domain=FUSED, num_heads=heads)

    def session(self, width: int, *outputs: str) -> "Session":
        def floats(name: str, shape: Any = None) -> Any:
            return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

        constants = [numpy_helper.from_array(each, name) for name, each in self._constants.items()]
        given = [floats("x", ["inputs", "tokens", width])]
        graph = helper.make_graph(self._nodes, "encoder", given, [*map(floats, outputs)], constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return Session(helper.make_model(graph, opset_imports=versions, ir_version=9))


class Session:
    def __init__(self, model: Any) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def run(self, batches: Sequence[Array]) -> list[list[Array]]:
        """The outputs for each batch. A core for each is faster than all cores on one."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda x: self._session.run(None, {"x": x}), batches))
