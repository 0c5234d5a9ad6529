"""Embedding short queries on the CPU, beside sentence-transformers' defaults with the same model.

Loading is not timed. The two take turns, each round on new texts, and the median round counts.
Other models can be named as arguments.
"""

import sys
import time
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.common import rows
from goldlist.embedding import ENGLISH, MULTILINGUAL, load_embedder

MPNET, ROBERTA = (f"sentence-transformers/all-{name}" for name in ("mpnet-base-v2", "distilroberta-v1"))
TARGETS = {ENGLISH: 5, MULTILINGUAL: 5, MPNET: 5, ROBERTA: 2}  # the last runs on torch
ROUNDS = 3


class Rate(NamedTuple):
    per_second: float
    per_cpu_second: float


def run(encode, texts):
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    return vectors, Rate(len(texts) / (time.perf_counter() - wall), len(texts) / (time.process_time() - cpu))


def measure(name):
    """Our rate, the peer's, and for each text the cosine between the two vectors."""
    from sentence_transformers import SentenceTransformer

    ours, peer = load_embedder(name, []), SentenceTransformer(name, device="cpu")
    encoders = [ours.encode, lambda texts: peer.encode(texts, normalize_embeddings=True)]
    for encode in encoders:
        encode(["Load the model."])
    results = [[run(encode, texts) for encode in encoders] for texts in _rounds(name)]
    cosines = np.concatenate([(own * theirs).sum(axis=1) for (own, _), (theirs, _) in results])
    rates = [[rate for _, rate in side] for side in zip(*results, strict=True)]
    return *(Rate(*map(median, zip(*side, strict=True))) for side in rates), cosines


def _rounds(name):
    if name == MULTILINGUAL:
        texts = list(dict.fromkeys(pair["a"] for pair in rows("pairs_lcqmc.jsonl")))
    else:
        texts = [row["text"] for row in rows("queries_scale.jsonl")]
    size = 1500 if name in (ENGLISH, MULTILINGUAL) else 500
    return [texts[size * n : size * (n + 1)] for n in range(ROUNDS)]


def main():
    for name in sys.argv[1:] or TARGETS:
        ours, theirs, cosine = measure(name)
        print(name)
        for unit, own, peer in zip(("second", "CPU second"), ours, theirs, strict=True):
            print(f"  texts a {unit}: {own:,.0f} beside {peer:,.0f} ({own / peer:.1f}×)")
        print(f"  cosine: mean {cosine.mean():.4f}, least {cosine.min():.4f}")
        print(f"  at least 0.99: {(cosine >= 0.99).mean():.2%}")


if __name__ == "__main__":
    main()
