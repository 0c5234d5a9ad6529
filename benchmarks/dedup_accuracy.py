"""`goldlist dedup` with its default settings on labelled pairs, beside plain cosine on the same model.

All questions of a set go into one file. A pair is merged when both end at the same kept row.
Cosine and SemHash's rule judge each pair alone, which spares them the pairs that a whole file loses.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import GOLDLIST, rows, timed, write_rows
from benchmarks.dedup_data import COSINE_RULE, SETS, cosines, labels, public_pairs, written_pairs
from benchmarks.dedup_static import static_similarities
from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup import find_duplicates


def keepers(texts):
    """For each text, the row that stands for it after `goldlist dedup`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_rows(folder / "in.jsonl", ({"text": text} for text in texts))
        timed([*GOLDLIST, "dedup", "in.jsonl", "--out", "kept.jsonl", "--removed", "gone.jsonl"], cwd=folder)
        with (folder / "gone.jsonl").open(encoding="utf-8") as lines:
            gone = {row["row"]: row["duplicate_of"] for row in map(json.loads, lines)}
    return np.array([gone.get(row, row) for row in range(len(texts))])


def sides(pairs):
    return [pair[side] for pair in pairs for side in "ab"]


def rates(merged, truth):
    return f"recall {merged[truth].mean():.3f}, false merges {merged[~truth].mean():5.1%}"


def report(name, pairs, merged, language):
    truth, plain = labels(pairs), cosines(pairs, language) >= COSINE_RULE
    change = merged[~truth].mean() / plain[~truth].mean() - 1
    print(f"{name}, {len(pairs):,} pairs")
    print(f"  goldlist  {rates(merged, truth)} ({change:+.0%})")
    print(f"  cosine    {rates(plain, truth)}")
    print(f"  SemHash   {rates(static_similarities(pairs) >= COSINE_RULE, truth)}", flush=True)


def main():
    for name, language in SETS.items():
        pairs = public_pairs(name, "report")
        kept = keepers(sides(pairs))
        report(name, pairs, kept[::2] == kept[1::2], language)
    for language in ("en", "zh"):
        pairs = written_pairs(language)
        merged = [find_duplicates(sides([pair]), DedupSettings())[1] is not None for pair in pairs]
        report(f"support questions ({language})", pairs, np.array(merged), language)
    pairs = public_pairs("qqp", "report")
    others = [row["text"] for row in rows("queries_scale.jsonl") if row["source"] != "quora"]
    kept = keepers(sides(pairs) + others)[: 2 * len(pairs)]
    report(f"qqp in a file of {2 * len(pairs) + len(others):,} rows", pairs, kept[::2] == kept[1::2], "en")


if __name__ == "__main__":
    main()
