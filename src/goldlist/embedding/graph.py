"""Writes a BERT encoder as an ONNX graph with 8-bit matrix products.

Exported 8-bit models scale activations by the largest value in the whole batch, so a text's vector depends
on its neighbours. Here each token has its own scale: the same text gives the same bits in any batch.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from goldlist.embedding.vocabulary import Weights

_RUNTIME = "com.microsoft"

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
        summed = self._node("Add", tokens, positions)
        norm = self._get("embeddings.LayerNorm"), self._get("embeddings.LayerNorm", "bias")
        return self._node("LayerNormalization", summed, *norm, epsilon=self._epsilon)

    def layer(self, states: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        rounded = self._round(states)
        projected = [self._product(rounded, part) for part in parts]
        bias = np.concatenate([self._get(part, "bias") for part in parts])
        attended = self._node("MultiHeadAttention", *projected, bias, domain=_RUNTIME, num_heads=self._heads)
        states = self._output(attended, states, f"{name}.attention.output")
        wide = self._product(self._round(states), f"{name}.intermediate.dense")
        wide = self._node("BiasGelu", wide, self._get(f"{name}.intermediate.dense", "bias"), domain=_RUNTIME)
        return self._output(wide, states, f"{name}.output")

    def _output(self, values: str, skipped: str, name: str) -> str:
        """A dense layer, added to its block's input and normalised."""
        product = self._product(self._round(values), f"{name}.dense")
        norm = self._get(f"{name}.LayerNorm"), self._get(f"{name}.LayerNorm", "bias")
        inputs = (product, skipped, *norm, self._get(f"{name}.dense", "bias"))
        return self._node("SkipLayerNormalization", *inputs, domain=_RUNTIME, epsilon=self._epsilon)

    def _round(self, values: str) -> tuple[str, str]:
        """Each token's values as bytes, and the size that the largest byte stands for."""
        largest = self._node("ReduceMax", self._node("Abs", values), np.array([-1]))
        scaled = self._node("Div", values, largest)
        return self._node("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), largest

    def _product(self, rounded: tuple[str, str], name: str) -> str:
        weight = self._get(name)
        scale = np.abs(weight).max(axis=1).clip(min=1e-12) / _WEIGHT_LEVELS
        levels = np.rint(weight / scale[:, None]).astype(np.int8).T
        inputs = (rounded[0], levels, np.float32(1 / 127), scale, np.uint8(128))
        return self._node("Mul", self._node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), rounded[1])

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
