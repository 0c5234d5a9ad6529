"""Writes a BERT encoder as an ONNX graph with 8-bit matrix products.

Exported 8-bit models scale activations by the largest value in the whole batch, so a text's vector depends
on its neighbours. Here each token has its own scale: the same text gives the same bits in any batch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from goldlist.embedding.weights import POSITIONS, Weights

_RUNTIME = "com.microsoft"
_LAST = np.array([-1])
_TYPES = "embeddings.token_type_embeddings"
_DISTANCES = "encoder.relative_attention_bias"


def bert_graph(weights: Weights, layers: int) -> bytes:
    """A model from `tokens` (texts × length × width: rows of the token table) to the last hidden states."""
    graph = _Graph(weights)
    states = graph.start("tokens")
    for layer in range(layers):
        states = graph.layer(states, f"encoder.layer.{layer}")
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("tokens", states)]
    body = helper.make_graph(graph.nodes, "bert", ends[0], ends[1], graph.constants)
    operators = [helper.make_opsetid("", 23), helper.make_opsetid(_RUNTIME, 1)]
    return bytes(helper.make_model(body, opset_imports=operators, ir_version=11).SerializeToString())


def round_weights(weight: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A matrix as bytes, and the size of a step in each row.

    Processors without VNNI instructions add the products of two neighbouring weights in 16 bits, so the sum
    of each such pair has to fit in a byte too.
    """
    pairs = np.add.reduceat(weight, range(0, weight.shape[1], 2), axis=1)
    scale = np.abs(np.hstack([weight, pairs])).max(axis=1).clip(min=1e-12) / 127
    return np.rint(weight / scale[:, None]).astype(np.int8), scale


def _distance_buckets(length: int) -> NDArray[np.int32]:
    """MPNet's class for each pair of positions: 16 each way, exact below 8 and widening up to 128."""
    offset = np.arange(length) - np.arange(length)[:, None]
    firsts = [*range(1, 8), *(8 * 2 ** (np.arange(8) / 2))]
    return np.asarray(np.digitize(np.abs(offset), firsts) + 16 * (offset > 0), np.int32)


class _Rounded(NamedTuple):
    """Values as bytes: each is `(level - zero) * step`, with one `step` for each token."""

    levels: str
    zero: np.uint8
    step: str


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights
        self._heads = weights.config["num_attention_heads"]
        self._widths = weights["encoder.layer.0.output.dense.weight"].shape
        self._attention_bias: list[str] = []
        self._epsilon = weights.config.get("layer_norm_eps", 1e-12)

    def start(self, tokens: str) -> str:
        table = self._weights[POSITIONS].astype(np.float32)
        if f"{_TYPES}.weight" in self._weights:
            table += self._get(_TYPES)[0]
        length = self._node("Shape", tokens, start=1, end=2)
        positions = self._node("Slice", table, np.array([0]), length)
        if f"{_DISTANCES}.weight" in self._weights:
            square = self._node("Concat", length, length, axis=0)
            buckets = self._node("Slice", _distance_buckets(len(table)), np.array([0, 0]), square)
            self._attention_bias = [self._node("Gather", self._get(_DISTANCES).T, buckets, axis=1)]
        return self._normalise(self._node("Add", tokens, positions), "embeddings")

    def layer(self, states: str, name: str) -> str:
        states = self._attend(states, f"{name}.attention")
        [wide] = self._project(states, f"{name}.intermediate.dense")
        wide = self._node("BiasGelu", wide, self._get(f"{name}.intermediate.dense", "bias"), domain=_RUNTIME)
        return self._output(self._round(wide, after_gelu=True), states, f"{name}.output")

    def _attend(self, states: str, name: str) -> str:
        """The keys' bias cancels in the softmax. The values' passes through it, to join the output's."""
        query, key, value = self._project(
            states, *(f"{name}.self.{part}" for part in ("query", "key", "value"))
        )
        query = self._node("Add", query, self._get(f"{name}.self.query", "bias"))
        heads = {"q_num_heads": self._heads, "kv_num_heads": self._heads}
        attended = self._node("Attention", query, key, value, *self._attention_bias, **heads)
        shift = self._get(f"{name}.output.dense") @ self._get(f"{name}.self.value", "bias")
        return self._output(self._round(attended), states, f"{name}.output", shift)

    def _project(self, states: str, *names: str) -> list[str]:
        """The products of the states with several matrices.

        A few components of the states are huge, and would leave the rest few levels. The last matrix has
        small weights for them, so scaling each by the root of its column's length evens out both sides.
        """
        weights = [self._get(name) for name in names]
        balance = np.sqrt(np.linalg.norm(weights[-1], axis=0)).clip(min=1e-6)
        rounded = self._round(self._node("Mul", states, balance))
        return [self._product(rounded, weight / balance) for weight in weights]

    def _output(self, values: _Rounded, skipped: str, name: str, shift: NDArray[np.float32] | int = 0) -> str:
        """A dense layer, added to its block's input and normalised."""
        product = self._product(values, self._get(f"{name}.dense"))
        shifted = self._node("Add", product, self._get(f"{name}.dense", "bias") + shift)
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
        step = self._node("Mul", largest, np.float32(1 / (255 - zero)))
        zeros = self._node("Expand", np.uint8(zero), self._node("Shape", step))
        width = self._widths[after_gelu]
        levels = self._node("QuantizeLinear", values, step, zeros, axis=2, block_size=width)
        return _Rounded(levels, np.uint8(zero), step)

    def _product(self, values: _Rounded, weight: NDArray[np.float32]) -> str:
        levels, scale = round_weights(weight)
        inputs = (values.levels, levels.T, np.float32(1), scale, values.zero)
        return self._node("Mul", self._node("MatMulIntegerToFloat", *inputs, domain=_RUNTIME), values.step)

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
