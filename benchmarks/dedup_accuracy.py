"""`goldlist dedup` with its default settings on labelled pairs, beside plain cosine on the same model.

All questions of a set go into one file. A pair is merged when both end at the same kept row.
"""

import json
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import GOLDLIST, rows, timed, write_rows
from benchmarks.dedup_data import COSINE_RULE, SETS, cosines, labels, public_pairs, written_pairs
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


def report(name, pairs, merged, language):
    truth, plain = labels(pairs), cosines(pairs, language) >= COSINE_RULE
    ours, theirs = merged[~truth].mean(), plain[~truth].mean()
    print(
        f"{name:10} {len(pairs):5} pairs | cosine: recall {plain[truth].mean():.3f}, false merges {theirs:5.1%}"
        f" | goldlist: recall {merged[truth].mean():.3f}, false merges {ours:5.1%} ({ours / theirs - 1:+.0%})"
    )


def main():
    for name, language in SETS.items():
        pairs = public_pairs(name, "report")
        kept = keepers(sides(pairs))
        report(name, pairs, kept[::2] == kept[1::2], language)
    for language in ("en", "zh"):
        pairs = written_pairs(language)
        merged = [find_duplicates(sides([pair]), DedupSettings())[1] is not None for pair in pairs]
        report(f"support {language}", pairs, np.array(merged), language)
    queries = rows("queries_intents.jsonl")
    kept = keepers([query["text"] for query in queries])
    gone = np.flatnonzero(kept != np.arange(len(kept)))
    crossed = sum(queries[row]["intent"] != queries[kept[row]]["intent"] for row in gone)
    print(f"banking77  {len(gone):,} of {len(kept):,} removed; {crossed / len(gone):.1%} into another intent")


if __name__ == "__main__":
    main()
