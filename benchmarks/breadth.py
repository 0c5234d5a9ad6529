"""Times a workspace's whole life, command by command, at the usual size and at ten times that."""

import argparse
import csv
import json
import shlex
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import breadth_data
from benchmarks.breadth_probe import probed
from benchmarks.common import timed
from tests.fakes.llm_server import FakeLlmServer
from tests.fakes.served import served

# In this order: each works on what the earlier ones left.
STEPS = {
    "documents": "documents",
    "documents, again": "documents",
    "import": "import expert.jsonl",
    "import, again": "import expert.jsonl",
    "review status": "review status",
    "review export (XLSX)": "review export sheet.xlsx",
    "review export (CSV)": "review export sheet.csv",
    "review import": "review import approved.csv --reviewer first",
    "release": "release -m First",
    "retire": "retire {first_case} -m Obsolete",
    "release, again": "release -m Second",
    "log": "log",
    "diff": "diff v1 v2",
    "verify": "verify",
    "export": "export --format hf --out exported",
    "stale": "stale",
    "run (recorded replies)": "run --target before.jsonl",
    "promote": "promote",
    "run, with a baseline": "run --target after.jsonl",
    "compare": "compare",
    "report": "report",
    "calibrate export": "calibrate export grades.xlsx",
    "judge": "judge after.jsonl --out judged",
    "run (BM25, quick tier)": "run --target reference:bm25 --tier quick",
    "sweep (BM25)": "sweep --method bm25 --chunking structure,fixed512",
    "synth --size 50": "synth --size 50",
    "sample --size 50": "sample --size 50",
    "reflow": "reflow log.jsonl",
    "build, nothing to do": "build --size 100",
    "coverage": "coverage",
    "fill --dry-run": "fill --dry-run",
    "purge": "purge {first_case}",
}
API = "import goldlist; project = goldlist.Project(); project.cases(); project.results()"


def approve_sheet(folder):
    with (folder / "sheet.csv").open(encoding="utf-8-sig", newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    with (folder / "approved.csv").open("w", encoding="utf-8", newline="") as sheet:
        writer = csv.DictWriter(sheet, rows[0])
        writer.writeheader()
        writer.writerows(row | {"verdict": "approve"} for row in rows)


def arguments(folder, step):
    command = STEPS[step]
    if step == "review import":
        approve_sheet(folder)
    if "{first_case}" in command:
        with (folder / "data" / "pool.jsonl").open(encoding="utf-8") as pool:
            command = command.format(first_case=json.loads(next(pool))["id"])
    return [*shlex.split(command), "--json"]


def cell(timing, runtimes=()):
    return f"{timing.cpu_s:.1f} s, {timing.peak_mb:,.0f} MB" + (", torch" if "torch" in runtimes else "")


def measure(folder, steps, profile):
    """Yields each step with its cell of the table."""
    with FakeLlmServer() as server:
        for step in filter(STEPS.__contains__, steps):
            figures = folder / f"{step}.prof" if profile else None
            timing, runtimes = probed(
                arguments(folder, step), cwd=folder, env=server.environment, profile=figures
            )
            json.loads(timing.stdout)
            server.calls.clear()
            yield step, cell(timing, runtimes)
    if "Python API" in steps:
        yield "Python API", cell(timed([sys.executable, "-c", API], cwd=folder))
    if "GET /stats" in steps:
        yield "GET /stats", stats(folder)


def stats(folder):
    """Wall seconds of the first and the second request."""
    (root := folder / "served").mkdir(exist_ok=True)
    (root / "goldlist.toml").touch()
    if not (root / ".goldlist").exists():
        (root / ".goldlist").symlink_to(folder / ".goldlist")
    seconds = []
    with served(root) as client:
        for _ in range(2):
            started = time.perf_counter()
            client.get("/stats").raise_for_status()
            seconds.append(f"{time.perf_counter() - started:.1f} s")
    return ", then ".join(seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", nargs="+", choices=["en", "zh"], default=["en", "zh"])
    parser.add_argument("--scales", nargs="+", type=int, default=[1, 10])
    parser.add_argument("--steps", nargs="+", default=[*STEPS, "Python API", "GET /stats"])
    parser.add_argument("--keep", type=Path, help="a folder that keeps the workspaces between runs")
    parser.add_argument("--profile", action="store_true", help="leave STEP.prof in each kept workspace")
    options = parser.parse_args()
    columns = {}
    with tempfile.TemporaryDirectory() as scratch:
        for language in options.languages:
            for scale in options.scales:
                folder = (options.keep or Path(scratch)).resolve() / f"{language}-{scale}"
                if not folder.exists():
                    breadth_data.main(folder, language, scale)
                column = columns[f"{language}, {scale}x"] = {}
                for step, figures in measure(folder, options.steps, options.profile):
                    column[step] = figures
                    print(f"{folder.name} {step}: {figures}", file=sys.stderr, flush=True)
    print(f"| Step | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for step in options.steps:
        print(f"| {step} | {' | '.join(column[step] for column in columns.values())} |")


if __name__ == "__main__":
    main()
