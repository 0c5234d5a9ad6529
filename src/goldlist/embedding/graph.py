"""Writes a BERT encoder as an ONNX graph with 8-bit matrix products.

Exported 8-bit models scale activations by the largest value in the whole batch, so a text's vector depends
on its neighbours. Here each token has its own scale: the same text gives the same bits in any batch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from goldlist.embedding.vocabulary import Weights

_RUNTIME = "com.microsoft"
_LAST = np.array([-1])

# Two products of a byte and a weight must fit in 16 bits on processors without VNNI instructions.
_WEIGHT_LEVELS = 64


def bert_graph(weights: Weights, config: dict[str, Any]) -> bytes:
    """A model from `tokens` (texts × length × width: rows of the token table) to the last hidden states."""
    graph = _Graph(weights, config)
    states = graph.start("tokens")
    for layer in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{layer}")
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("tokens", states)]
    body = helper.make_graph(graph.nodes, "bert", ends[0], ends[1], graph.constants)
    operators = [helper.make_opsetid("", 20), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(body, opset_imports=operators, ir_version=9).SerializeToString())


class _Rounded(NamedTuple):
    """Values as bytes: each is `(level - zero) * step * largest`, with one `largest` for each token."""

    levels: str
    step: np.float32
    zero: int
    largest: str


class _Graph:
    def __init__(self, weights: Weights, config: dict[str, Any]) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._heads = config["num_attention_heads"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)

    def start(self, tokens: str) -> str:
        table = self._get("embeddings.position_embeddings") + self._get("embeddings.token_type_embeddings")[0]
        length = self._node("Shape", tokens, start=1, end=2)
        positions = self._node("Slice", table, np.array([0]), length)
        return self._normalise(self._node("Add", tokens, positions), "embeddings")

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        rounded = self._round(states)
        projected = [self._product(rounded, part) for part in parts]
        bias = np.concatenate([self._get(part, "bias") for part in parts])
        attended = self._node("MultiHeadAttention", *projected, bias, domain=_RUNTIME, num_heads=self._heads)
        states = self._output(self._round(attended), states, f"{name}.attention.output")
        wide = self._product(self._round(states), f"{name}.intermediate.dense")
        wide = self._node("BiasGelu", wide, self._get(f"{name}.intermediate.dense", "bias"), domain=_RUNTIME)
        return self._output(self._round(wide, after_gelu=True), states, f"{name}.output")

    def _output(self, values: _Rounded, skipped: str, name: str) -> str:
        """A dense layer, added to its block's input and normalised."""
        product = self._product(values, f"{name}.dense")
        shifted = self._node("Add", product, self._get(f"{name}.dense", "bias"))
        return self._normalise(self._node("Add", shifted, skipped), name)

    def _normalise(self, values: str, name: str) -> str:
        norm = self._get(f"{name}.LayerNorm"), self._get(f"{name}.LayerNorm", "bias")
        return self._node("LayerNormalization", values, *norm, epsilon=self._epsilon)

    def _round(self, values: str, *, after_gelu: bool = False) -> _Rounded:
        """GELU is never below -0.17, so nearly all of its bytes can go to positive values."""
        if after_gelu:
            zero, largest = 16, self._node("Max", self._node("ReduceMax", values, _LAST), np.float32(2.6))
        else:
            zero, largest = 128, self._node("ReduceMax", self._node("Abs", values), _LAST)
        step = np.float32(1 / (255 - zero))
        scaled = self._node("Mul", values, self._node("Reciprocal", largest))
        return _Rounded(self._node("QuantizeLinear", scaled, step, np.uint8(zero)), step, zero, largest)

    def _product(self, values: _Rounded, name: str) -> str:
        weight = self._get(name)
        scale = np.abs(weight).max(axis=1).clip(min=1e-12) / _WEIGHT_LEVELS
        levels = np.rint(weight / scale[:, None]).astype(np.int8).T
        inputs = (values.levels, levels, values.step, scale, np.uint8(values.zero))
        return self._node("Mul", self._node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), values.largest)

    def _get(self, name: str, part: str = "weight") -> NDArray[np.float32]:
        return self._weights[f"{name}.{part}"].astype(np.float32, copy=False)

    def _node(self, operator: str, *inputs: str | NDArray[Any] | np.generic, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any] | np.generic) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
