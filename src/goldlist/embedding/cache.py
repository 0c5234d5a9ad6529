"""Vectors on disk, found by a hash of the model and the text. The text itself is never stored."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from goldlist.workspace.caches import cache_database

_TABLE = "vectors (key BLOB PRIMARY KEY, vector BLOB)"


class VectorCache:
    def __init__(self, folder: Path, model: str) -> None:
        self._path = folder / "vectors.sqlite"
        self._model = model

    def get(self, texts: Iterable[str]) -> dict[str, NDArray[np.float32]]:
        """The vectors of those texts that have one."""
        found = {}
        with cache_database(self._path, _TABLE) as db:
            for text in texts:
                if row := db.execute(
                    "SELECT vector FROM vectors WHERE key = ?", [self._key(text)]
                ).fetchone():
                    found[text] = np.frombuffer(row[0], np.float32)
        return found

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        rows = [(self._key(text), vector.tobytes()) for text, vector in vectors.items()]
        with cache_database(self._path, _TABLE) as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.blake2b(f"{self._model}\0{text}".encode(errors="replace"), digest_size=16).digest()
