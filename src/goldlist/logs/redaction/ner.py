"""Runs a BERT or DistilBERT name tagger in 8 bits on ONNX Runtime, so that redaction needs no torch."""

import re
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from goldlist.embedding.files import ModelFiles
from goldlist.embedding.sessions import bert_session
from goldlist.embedding.vocabulary import map_weights
from goldlist.errors import InputError
from goldlist.local.runtime import fetch

_AS_BERT = {
    r"^distilbert\.": "",
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}
_SMALL_FILES = ["config.json", "vocab.txt"]
_WINDOW_TOKENS = 256

Word = tuple[int, int, float]
"""A word's start and end, and the probability that it is part of a person's name."""


class Tagger:
    """The vocabulary is fetched and loaded at once, and the weights on the first call of `tag`."""

    def __init__(self, name: str) -> None:
        from tokenizers import BertWordPieceTokenizer

        self._name, folder = name, fetch(name, _SMALL_FILES)
        self._config = ModelFiles(str(folder)).settings("config.json")
        labels = self._config.get("id2label", {})
        self._person = [int(at) for at, label in labels.items() if re.search("PER(SON)?$", label)]
        if self._config.get("model_type") not in ("bert", "distilbert") or not self._person:
            raise InputError(f"logs.name_model: {name} is not a BERT or DistilBERT model with a PER label.")
        self._tokenizer = BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=False)
        self._tokenizer.enable_truncation(_WINDOW_TOKENS, stride=16)
        self.vocabulary: frozenset[str] = frozenset(self._tokenizer.get_vocab())
        self.tag = lru_cache(maxsize=20_000)(self._tag)

    def _tag(self, text: str) -> list[Word]:
        session, table, weight, bias = self._model
        first = self._tokenizer.encode(text)
        words: dict[int, Word] = {}
        for window in (first, *first.overflowing):
            [[states]] = session.run(None, {"tokens": table[[window.ids]].astype(np.float32)})
            logits = states @ weight.T + bias
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            person = odds[:, self._person].sum(axis=1) / odds.sum(axis=1)
            for word, (start, end), chance in zip(window.word_ids, window.offsets, person, strict=True):
                if word is not None:
                    known = words.get(word, (start, end, float(chance)))
                    words[word] = known[0], max(end, known[1]), known[2]
        return list(words.values())

    @cached_property
    def _model(self) -> tuple[Any, ...]:
        source = fetch(self._name, [*_SMALL_FILES, "model.safetensors"]) / "model.safetensors"
        weights = _Weights(source)
        config = {
            "num_hidden_layers": self._config.get("n_layers"),
            "num_attention_heads": self._config.get("n_heads"),
            **self._config,
        }
        session = bert_session(source, weights, config)
        needed = ("embeddings.word_embeddings.weight", "classifier.weight", "classifier.bias")
        return session, *(weights[name] for name in needed)


class _Weights(dict[str, Any]):
    """Tensors by their names in BERT. Each is mapped afresh, so that it leaves memory once it is used."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._names = {_bert_name(name): name for name in map_weights(path)}

    def __missing__(self, name: str) -> Any:
        if name not in self._names and "token_type" in name:  # DistilBERT has none.
            return np.zeros((1, 1), np.float32)
        return map_weights(self._path)[self._names[name]]


@cache
def load_tagger(name: str) -> Tagger:
    return Tagger(name)


def _bert_name(name: str) -> str:
    for pattern, replacement in _AS_BERT.items():
        name = re.sub(pattern, replacement, name)
    return name
