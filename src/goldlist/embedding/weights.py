"""A BERT-shaped model's tensors and settings under BERT's names, whatever its family calls them."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

POSITIONS = "embeddings.position_embeddings.weight"

_TYPES = {"F32": "<f4", "F16": "<f2"}
_AS_BERT = {
    r"^(bert|distilbert|mpnet|roberta)\.": "",
    r"^transformer\.": "encoder.",
    r"q_lin|attn\.q": "self.query",
    r"k_lin|attn\.k": "self.key",
    r"v_lin|attn\.v": "self.value",
    r"out_lin|attn\.o": "output.dense",
    r"sa_layer_norm|attention\.LayerNorm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_SETTINGS = {"n_layers": "num_hidden_layers", "n_heads": "num_attention_heads"}


class Weights:
    """Each tensor of a safetensors file is mapped when asked for, and leaves memory once it is used.

    Most of a multilingual token table is never read.
    """

    def __init__(self, path: Path, config: dict[str, Any]) -> None:
        self.path = path
        self.config = {_SETTINGS.get(key, key): value for key, value in config.items()}
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()
        self._tensors = {_bert_name(name): tensor for name, tensor in header.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def __getitem__(self, name: str) -> NDArray[Any]:
        tensor = self._tensors[name]
        offset, shape = self._start + tensor["data_offsets"][0], tuple(tensor["shape"])
        values = np.asarray(np.memmap(self.path, _TYPES[tensor["dtype"]], "r", offset, shape))
        from_two = name == POSITIONS and self.config["model_type"] not in ("bert", "distilbert")
        return values[2:] if from_two else values


def _bert_name(name: str) -> str:
    for pattern, replacement in _AS_BERT.items():
        name = re.sub(pattern, replacement, name)
    return name
