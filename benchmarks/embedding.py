"""Embedding short queries on the CPU, beside sentence-transformers' defaults with the same model.

Loading is not timed. Other models can be named as arguments.
"""

import sys
import time
from typing import NamedTuple

from benchmarks.common import rows
from goldlist.embedding import ENGLISH, MULTILINGUAL, load_embedder

MODELS = (ENGLISH, MULTILINGUAL, "sentence-transformers/all-mpnet-base-v2")  # the last is no BERT


class Rate(NamedTuple):
    per_second: float
    per_cpu_second: float


def run(encode, texts):
    encode(texts[:8])
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    return vectors, Rate(len(texts) / (time.perf_counter() - wall), len(texts) / (time.process_time() - cpu))


def measure(name):
    """Our rate, the peer's, and for each text the cosine between the two vectors."""
    from sentence_transformers import SentenceTransformer

    if name == MULTILINGUAL:
        texts = list(dict.fromkeys(pair["a"] for pair in rows("pairs_lcqmc.jsonl")))[:1500]
    else:
        texts = [row["text"] for row in rows("queries_scale.jsonl")[: 3000 if name == ENGLISH else 500]]
    ours, our_rate = run(load_embedder(name, []).encode, texts)
    peer = SentenceTransformer(name, device="cpu")
    theirs, their_rate = run(lambda batch: peer.encode(batch, normalize_embeddings=True), texts)
    return our_rate, their_rate, (ours * theirs).sum(axis=1)


def main():
    for name in sys.argv[1:] or MODELS:
        ours, theirs, cosine = measure(name)
        print(name)
        for unit, own, peer in zip(("second", "CPU second"), ours, theirs, strict=True):
            print(f"  texts a {unit}: {own:,.0f} beside {peer:,.0f} ({own / peer:.1f}×)")
        print(f"  cosine: mean {cosine.mean():.4f}, least {cosine.min():.4f}")
        print(f"  at least 0.99: {(cosine >= 0.99).mean():.2%}")


if __name__ == "__main__":
    main()
