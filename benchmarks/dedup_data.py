"""The labelled pairs, divided once into a part to fit on and a part to report on."""

import json
import tempfile
import zlib
from pathlib import Path

import numpy as np

from benchmarks.common import rows
from goldlist.curation.dedup.verify import PROFILES
from goldlist.embedding import load_embedder

SETS = {"qqp": "en", "paws": "en", "lcqmc": "zh"}
CACHE = Path(tempfile.gettempdir()) / "goldlist-benchmark-vectors"
COSINE_RULE = 0.9


def public_pairs(name, part):
    """`part` is `fit` or `report`. A text of the part to report on is never fitted on."""
    pairs = rows(f"pairs_{name}.jsonl")
    report = [pair for pair in pairs if zlib.crc32(min(pair["a"], pair["b"]).encode()) % 2]
    seen = {pair[side] for pair in report for side in "ab"}
    return report if part == "report" else [pair for pair in pairs if not {pair["a"], pair["b"]} & seen]


def written_pairs(language):
    """Model-written, model-labelled support questions. They are never fitted on."""
    lines = Path(__file__).with_name("dedup_pairs.jsonl").read_text(encoding="utf-8").splitlines()
    return [pair for pair in map(json.loads, lines) if pair["language"] == language]


def labels(pairs):
    return np.array([pair["duplicate"] for pair in pairs])


def cosines(pairs, language):
    embedder = load_embedder(PROFILES[language].model, [language], CACHE)
    a, b = (embedder.encode([pair[side] for pair in pairs]) for side in "ab")
    return (a * b).sum(axis=1)
