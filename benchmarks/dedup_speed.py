"""`goldlist dedup` of 100,000 real queries beside SemHash, as whole processes.

The queries include those of the QQP pairs, so the same two runs also give each tool's accuracy.
With `--million`, also 1,000,000 rows, for time and memory.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import GOLDLIST, peer_python, rows, timed, write_rows
from benchmarks.dedup_data import labels, public_pairs
from benchmarks.dedup_static import static_model

FILES = ["in.jsonl", "kept.jsonl", "gone.jsonl"]
DEDUP = [*GOLDLIST, "dedup", "in.jsonl", "--out", "kept.jsonl", "--removed", "gone.jsonl"]


def queries():
    return [row["text"] for row in rows("queries_scale.jsonl")[:100_000]]


def tenfold(texts):
    """The queries, and nine times as many that each join the start of one to the end of another."""
    rng, split = random.Random(0), [text.split() for text in texts]
    joined = (rng.choice(split)[:5] + rng.choice(split)[-4:] for _ in range(9 * len(texts)))
    return [*texts, *map(" ".join, joined)]


def run(title, command, texts):
    """Time a command that reads `in.jsonl` and writes `kept.jsonl` and `gone.jsonl`."""
    with tempfile.TemporaryDirectory() as name:
        write_rows(Path(name, "in.jsonl"), ({"text": text} for text in texts))
        timing = timed(command, cwd=name)
        with Path(name, "gone.jsonl").open(encoding="utf-8") as lines:
            keepers = {row["text"]: row["duplicate_of_question"] for row in map(json.loads, lines)}
    kept = len(texts) - len(keepers)
    print(
        f"{title}: {timing.wall_s:.1f} s, {timing.cpu_s:.1f} CPU s, {timing.peak_mb:,.0f} MB, kept {kept:,}"
    )
    print(f"  on the QQP pairs among them: {accuracy(texts, keepers)}", flush=True)
    return timing


def accuracy(texts, keepers):
    """A pair is merged when both its questions end at the same kept row."""
    present = set(texts)
    pairs = [pair for pair in public_pairs("qqp", "report") if present >= {pair["a"], pair["b"]}]
    merged = np.array([len({keepers.get(pair[side], pair[side]) for side in "ab"}) == 1 for pair in pairs])
    truth = labels(pairs)
    return (
        f"recall {merged[truth].mean():.3f}, false merges {merged[~truth].mean():.1%} ({len(pairs):,} pairs)"
    )


def measure():
    """The timings of goldlist and of SemHash."""
    script, texts = Path(__file__).resolve().with_name("dedup_semhash.py"), queries()
    semhash = [peer_python("semhash"), script, static_model().resolve(), *FILES]
    return run("goldlist", DEDUP, texts), run("SemHash", semhash, texts)


def main():
    ours, theirs = measure()
    print(f"{theirs.wall_s / ours.wall_s:.1f}× as fast; {theirs.cpu_s / ours.cpu_s:.1f}× in CPU time")
    if "--million" in sys.argv:
        large = run("goldlist, 1,000,000 rows", DEDUP, tenfold(queries()))
        print(f"{large.cpu_s / ours.cpu_s:.1f}× the CPU time for 10× the rows")


if __name__ == "__main__":
    main()
