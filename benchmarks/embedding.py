"""Embedding short queries on the CPU, beside sentence-transformers' defaults with the same model.

Loading is not timed. More models can be named as arguments.
"""

import sys
import time

from benchmarks.common import rows
from goldlist.embedding import ENGLISH, MULTILINGUAL, load_embedder

OTHER_ARCHITECTURE = "sentence-transformers/all-mpnet-base-v2"


def measure(encode, texts):
    encode(texts[:8])
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    return vectors, len(texts) / (time.perf_counter() - wall), len(texts) / (time.process_time() - cpu)


def compare(name, texts):
    from sentence_transformers import SentenceTransformer

    ours, our_rate, our_cpu_rate = measure(load_embedder(name, []).encode, texts)
    peer = SentenceTransformer(name, device="cpu")
    theirs, rate, cpu_rate = measure(lambda batch: peer.encode(batch, normalize_embeddings=True), texts)
    cosine = (ours * theirs).sum(axis=1)
    print(f"{name}, {len(texts):,} texts")
    print(f"  a second:     {our_rate:6,.0f} beside {rate:4,.0f} ({our_rate / rate:.1f}×)")
    print(f"  a CPU second: {our_cpu_rate:6,.0f} beside {cpu_rate:4,.0f} ({our_cpu_rate / cpu_rate:.1f}×)")
    print(
        f"  cosine: mean {cosine.mean():.4f}, least {cosine.min():.4f}, {(cosine >= 0.99).mean():.1%} ≥ 0.99"
    )


def main():
    english = [row["text"] for row in rows("queries_scale.jsonl")[:3000]]
    chinese = list(dict.fromkeys(pair["a"] for pair in rows("pairs_lcqmc.jsonl")))[:1500]
    usual = {ENGLISH: english, MULTILINGUAL: chinese, OTHER_ARCHITECTURE: english[:500]}
    for name, texts in (usual | dict.fromkeys(sys.argv[1:], english[:500])).items():
        compare(name, texts)


if __name__ == "__main__":
    main()
