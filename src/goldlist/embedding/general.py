"""Runs any model through sentence-transformers."""

import shutil
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goldlist import progress
from goldlist.embedding.files import ModelFiles
from goldlist.local import runtime


def has_gpu() -> bool:
    """Imports torch only on a machine with a GPU's driver."""
    driver = shutil.which("nvidia-smi") or shutil.which("rocm-smi")
    return bool(driver) and "+cpu" not in metadata.version("torch") and runtime.device() == "cuda"


class GeneralEncoder:
    def __init__(self, files: ModelFiles) -> None:
        runtime.quiet()
        import transformers

        transformers.logging.disable_progress_bar()
        try:
            self._model = _load(files).to(runtime.dtype())
        except Exception as error:  # the hub, safetensors and tokenizers share no base class
            raise files.unavailable(error) from error

    def __call__(self, texts: list[str]) -> NDArray[np.float32]:
        size = 32 if runtime.device() == "cpu" else 128  # a CPU pays for the padding of a larger batch
        return np.asarray(self._model.encode(texts, batch_size=size, show_progress_bar=False), np.float32)


def _load(files: ModelFiles) -> Any:
    from sentence_transformers import SentenceTransformer

    name = str(files.folder or files.name)
    try:
        return SentenceTransformer(name, device=runtime.device(), local_files_only=True)
    except OSError:
        with progress.task(f"Downloading {name}"):
            return SentenceTransformer(name, device=runtime.device())
