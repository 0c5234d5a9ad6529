"""Time and peak memory of `goldlist sample --size 300 --no-label` on a large log."""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.common import GOLDLIST, rows, timed, write_rows


def events(lines):
    """Half are skewed repeats of real queries; the rest are all different. Sessions have three turns."""
    rng, start = random.Random(0), datetime(2026, 1, 1)
    texts = [row["text"] for row in rows("queries_scale.jsonl")]
    rng.shuffle(texts)
    for line in range(lines):
        repeated = texts[int(len(texts) ** rng.random()) - 1]
        yield {
            "time": f"{start + timedelta(seconds=line * 2_600_000 // lines):%Y-%m-%dT%H:%M:%SZ}",
            "session": f"s{line // 3}",
            "question": repeated if line % 2 else f"{rng.choice(texts)} (case {line})",
            "answer": "Open the settings page, choose the account tab and follow the steps shown there.",
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--log", type=Path, help="where to keep the generated log between runs")
    parser.add_argument("--only-write", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.only_write:
        write_rows(options.log, events(options.lines))
        return
    with tempfile.TemporaryDirectory() as scratch:
        log = (options.log or Path(scratch) / "log.jsonl").resolve()
        if not log.exists():  # in another process, since a child's peak memory starts from its parent's
            write = ["--only-write", "--lines", str(options.lines), "--log", log]
            subprocess.run([sys.executable, "-m", "benchmarks.log_scale", *write], check=True)
        (Path(scratch) / "goldlist.toml").touch()
        run = timed([*GOLDLIST, "sample", log, "--size", 300, "--no-label", "--json"], cwd=scratch)
        summary = json.loads(run.stdout)
        print(
            f"{log.stat().st_size / 2**20:,.0f} MB, {summary['queries']:,} queries, "
            f"{summary['distinct']:,} distinct, {summary['added']} cases: "
            f"{run.wall_s:.1f} s, {run.cpu_s:.1f} CPU s, {run.peak_mb:,.0f} MB"
        )


if __name__ == "__main__":
    main()
