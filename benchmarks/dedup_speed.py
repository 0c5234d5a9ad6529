"""`goldlist dedup` of 100,000 real queries beside SemHash, as whole processes.

The queries include those of the QQP pairs, so the same two runs also give each tool's accuracy.
With `--all`, also fewer rows, Chinese ones, and 1,000,000 rows for time and memory.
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


def chinese():
    """LCQMC's questions, spliced until there are 100,000."""
    texts = dict.fromkeys(pair[side] for pair in rows("pairs_lcqmc.jsonl") for side in "ab")
    return spliced(list(map(list, texts)), 100_000, "")


def spliced(split, count, glue):
    """The texts, then others up to `count` that each join the start of one to the end of another."""
    rng = random.Random(0)
    joined = (rng.choice(split)[:5] + rng.choice(split)[-4:] for _ in range(count - len(split)))
    return list(map(glue.join, [*split, *joined]))


def run(title, command, texts, labelled="qqp"):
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
    if labelled:
        print(f"  on the {labelled} pairs among them: {accuracy(texts, keepers, labelled)}", flush=True)
    return timing


def accuracy(texts, keepers, labelled):
    """A pair is merged when both its questions end at the same kept row."""
    present = set(texts)
    pairs = [pair for pair in public_pairs(labelled, "report") if present >= {pair["a"], pair["b"]}]
    merged = np.array([len({keepers.get(pair[side], pair[side]) for side in "ab"}) == 1 for pair in pairs])
    truth = labels(pairs)
    return (
        f"recall {merged[truth].mean():.3f}, false merges {merged[~truth].mean():.1%} ({len(pairs):,} pairs)"
    )


def measure(texts, labelled="qqp", rounds=3):
    """The timings of goldlist and of SemHash. They take turns, and each one's median run counts."""
    script = Path(__file__).resolve().with_name("dedup_semhash.py")
    semhash = [peer_python("semhash"), script, static_model().resolve(), *FILES]
    tools = {f"goldlist, {len(texts):,} rows": DEDUP, "SemHash": semhash}
    runs = [[run(*tool, texts, labelled) for tool in tools.items()] for _ in range(rounds)]
    ours, theirs = (sorted(own, key=lambda one: one.wall_s)[rounds // 2] for own in zip(*runs, strict=True))
    print(f"{theirs.wall_s / ours.wall_s:.2f}× as fast; {theirs.cpu_s / ours.cpu_s:.1f}× in CPU time\n")
    return ours, theirs


def main():
    texts = queries()
    measure(texts)
    if "--all" in sys.argv:
        for size in (1000, 10_000, 35_000):
            measure(texts[:size], None, rounds=1)
        measure(chinese(), "lcqmc", rounds=1)
        run("goldlist, 1,000,000 rows", DEDUP, spliced([text.split() for text in texts], 1_000_000, " "))


if __name__ == "__main__":
    main()
