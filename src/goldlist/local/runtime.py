"""Loading and running Hugging Face models: quietly, once a process, on the fastest device."""

import logging
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from goldlist import progress
from goldlist.errors import InputError

MODEL_FILES = ["*.json", "model.safetensors", "vocab.txt", "merges.txt", "*.model"]
BATCH_TOKENS = 2048
CLASSIFIER = "AutoModelForSequenceClassification"

_loading = threading.Lock()


def quiet() -> None:
    """Keep the libraries' progress bars and notices out of the user's terminal."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    from huggingface_hub import utils

    utils.disable_progress_bars()  # type: ignore[attr-defined]
    utils.logging.set_verbosity(logging.ERROR)


def fetch(name: str, needed: Sequence[str], patterns: Sequence[str] | None = None) -> Path:
    """The folder of a model. The hub is contacted only while a `needed` file is missing.

    `patterns` selects the files to download; the default is `needed` itself.
    """
    if Path(name).is_dir():
        return Path(name)
    quiet()
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in needed]
        if all(isinstance(path, str) for path in found):
            return Path(str(found[0])).parents[needed[0].count("/")]
        from huggingface_hub import snapshot_download

        with progress.task(f"Downloading {name}"):
            return Path(snapshot_download(name, allow_patterns=list(patterns or needed)))
    except Exception as error:  # the hub, its HTTP client and the disk share no base class
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise InputError(
            f"Cannot download the model {name}: {cause}\n"
            "It is fetched once from Hugging Face. Check the connection, set HF_ENDPOINT to a mirror, "
            "or copy the model cache (HF_HOME) from a machine that has it."
        ) from error


@cache
def device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


@cache
def dtype() -> Any:
    """bfloat16 where the hardware computes in it, which is about three times as fast; else float32.

    Dynamic int8 is no option: it is slower than bfloat16 and changes DeBERTa's verdicts.
    """
    import torch

    if device() == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
        native = device() == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


@dataclass(frozen=True)
class Loaded:
    tokenizer: Any
    model: Any
    lock: threading.Lock

    @contextmanager
    def running(self) -> Iterator[None]:
        """One thread at a time, since a tokenizer keeps its truncation settings between calls."""
        import torch

        with self.lock, torch.inference_mode():
            yield

    def batches(self, encoded: Any, budget: int = BATCH_TOKENS) -> Iterator[tuple[list[int], Any]]:
        """Row numbers and padded tensors. Rows of like length go together, so little is padding."""
        ids = encoded["input_ids"]
        names = [name for name in self.tokenizer.model_input_names if name in encoded]
        order = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        while order:
            size = max(1, budget // len(ids[order[0]]))
            rows, order = order[:size], order[size:]
            columns = {name: [encoded[name][row] for row in rows] for name in names}
            yield rows, self.tokenizer.pad(columns, return_tensors="pt").to(device())


def load(name: str, head: str) -> Loaded:
    """A model with its tokenizer. `head` names the transformers class, as in `AutoModelForSeq2SeqLM`."""
    with _loading:
        return _load(name, head)


def classify(name: str, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
    """A classifier's logits for each pair of texts. It reads 512 tokens of a pair."""
    logits: list[list[float]] = [[] for _ in pairs]
    if not pairs:
        return logits
    loaded = load(name, CLASSIFIER)
    with loaded.running():
        firsts, seconds = map(list, zip(*pairs, strict=True))
        encoded = loaded.tokenizer(firsts, seconds, truncation=True, max_length=512)
        for rows, batch in loaded.batches(encoded):
            for row, values in zip(rows, loaded.model(**batch).logits.float().tolist(), strict=True):
                logits[row] = values
    return logits


@cache
def _load(name: str, head: str) -> Loaded:
    folder = fetch(name, ["model.safetensors", "config.json", "tokenizer_config.json"], MODEL_FILES)
    quiet()
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = getattr(transformers, head).from_pretrained(folder, dtype=dtype())
    except Exception as error:  # safetensors and tokenizers raise plain exceptions
        raise InputError(
            f"Cannot read the model {name}: {error}\nDelete its folder ({folder}) to download it again."
        ) from error
    return Loaded(tokenizer, model.to(device()).eval(), threading.Lock())
