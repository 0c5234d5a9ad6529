"""`goldlist dedup` of 100,000 real queries beside SemHash, as whole processes.

With `--million`, also 1,000,000 rows, for time and memory.
"""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.common import GOLDLIST, peer_python, rows, timed, write_rows
from benchmarks.dedup_static import static_model


def show(name, timing, kept):
    with kept.open("rb") as lines:
        count = sum(1 for _ in lines)
    print(
        f"{name:20} {timing.wall_s:6.1f} s, {timing.cpu_s:6.1f} CPU s, {timing.peak_mb:5.0f} MB, kept {count:,}"
    )
    return timing


def goldlist(name, texts, folder):
    source, kept = write_rows(folder / "in.jsonl", ({"text": text} for text in texts)), folder / "kept.jsonl"
    return show(name, timed([*GOLDLIST, "dedup", source, "--out", kept], cwd=folder), kept)


def tenfold(texts):
    """The queries, and nine times as many that each join the start of one to the end of another."""
    rng, split = random.Random(0), [text.split() for text in texts]
    joined = (rng.choice(split)[:5] + rng.choice(split)[-4:] for _ in range(9 * len(texts)))
    return [*texts, *map(" ".join, joined)]


def main():
    texts = [row["text"] for row in rows("queries_scale.jsonl")[:100_000]]
    semhash = [peer_python("semhash"), Path(__file__).with_name("dedup_semhash.py"), static_model()]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = goldlist("goldlist", texts, folder)
        theirs = show("SemHash", timed([*semhash, folder / "in.jsonl", folder / "peer"]), folder / "peer")
        print(f"{theirs.wall_s / ours.wall_s:.1f}× as fast; {theirs.cpu_s / ours.cpu_s:.1f}× in CPU time")
        if "--million" in sys.argv:
            large = goldlist("goldlist, 1,000,000", tenfold(texts), folder)
            print(f"{large.cpu_s / ours.cpu_s:.1f}× the CPU time for 10× the rows")


if __name__ == "__main__":
    main()
