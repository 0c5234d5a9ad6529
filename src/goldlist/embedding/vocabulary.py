"""A BERT-shaped model's tokenizer and its table of token vectors, which need no forward pass."""

import json
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldlist.embedding.files import ModelFiles
from goldlist.text.safety import encodable

Weights = dict[str, NDArray[Any]]

_POSITIONS = "embeddings.position_embeddings.weight"
_TYPES = {"F32": "<f4", "F16": "<f2"}


class Vocabulary:
    def __init__(self, files: ModelFiles) -> None:
        from tokenizers import Tokenizer

        tokenizer, weights = files.path("tokenizer.json"), files.path("model.safetensors")
        if not (tokenizer and weights):
            raise files.unavailable(FileNotFoundError("it has no tokenizer.json or no model.safetensors"))
        self.weights = map_weights(weights)
        roberta = "roberta" in files.settings("config.json").get("model_type", "")
        if roberta:  # only the cross-encoder, whose positions start at 2
            self.weights[_POSITIONS] = self.weights[_POSITIONS][2:]
        self._table = self.weights["embeddings.word_embeddings.weight"]
        self.size: int = self._table.shape[0]
        self.width: int = self._table.shape[1]
        settings = {} if roberta else files.settings("sentence_bert_config.json")
        self._lower = bool(settings.get("do_lower_case"))
        positions = len(self.weights[_POSITIONS])
        limit = settings.get("max_seq_length") or files.settings("tokenizer_config.json").get(
            "model_max_length"
        )
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(limit or positions, positions))

    def model_input(self, texts: Sequence[str]) -> list[list[int]]:
        """Token ids as the model takes them: between its markers, and cut to its length."""
        cleaned = [text.strip().lower() if self._lower else text.strip() for text in texts]
        return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(cleaned)]

    def pieces(self, words: Sequence[str]) -> list[list[int]]:
        """The token ids of each word: at least one, and no markers."""
        found = self._tokenizer.encode_batch_fast(list(map(encodable, words)), add_special_tokens=False)
        space = self._tokenizer.token_to_id("▁")
        return [[piece for piece in word.ids if piece != space] or [self.unknown] for word in found]

    def rank(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """Roughly, how many tokens are more frequent. WordPiece lists its alphabet before its words."""
        return np.where(ids >= self._first_word, ids - self._first_word + 46, ids)

    @cached_property
    def unknown(self) -> int:
        """The id that stands for whatever the model cannot read."""
        return self._tokenizer.token_to_id("[UNK]") or self._tokenizer.token_to_id("<unk>") or 0

    @cached_property
    def _first_word(self) -> int:
        return (self._tokenizer.token_to_id("##s") and self._tokenizer.token_to_id("the")) or self.size

    @cached_property
    def centre(self) -> NDArray[np.float32]:
        """The direction that all frequent tokens share."""
        return np.asarray(self.rows(np.arange(2000, min(self.size, 30_000), 7)).mean(axis=0))

    def rows(self, ids: NDArray[Any]) -> NDArray[np.float32]:
        return np.asarray(self._table[ids], np.float32)


@cache
def load_vocabulary(name: str) -> Vocabulary:
    return Vocabulary(ModelFiles(name))


def map_weights(path: Path) -> Weights:
    """The tensors of a safetensors file, mapped, since most of a multilingual table is never read."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    weights = {}
    for name, tensor in json.loads(data[8:start].tobytes()).items():
        if tensor.get("dtype") in _TYPES:
            first, last = tensor["data_offsets"]
            values = data[start + first : start + last].view(_TYPES[tensor["dtype"]])
            weights[name.removeprefix("bert.").removeprefix("roberta.")] = values.reshape(tensor["shape"])
    return weights
