"""Requests, prompt characters and time of `goldlist synth --size 50`, against a loopback server."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.common import DATA, GOLDLIST, rows, timed, write_rows
from tests.fakes.llm_server import FakeLlmServer

SIZE = 50


def measure(corpus, latency_s=0.5):
    """One whole process in a new workspace, with nothing cached."""
    with tempfile.TemporaryDirectory() as root, FakeLlmServer(latency_s) as server:
        settings = f'[corpus]\npath = {json.dumps(str(corpus))}\n[models]\nwriter = "openai:gpt-4o-mini"\n'
        Path(root, "goldlist.toml").write_text(settings, encoding="utf-8")
        timing = timed([*GOLDLIST, "synth", "--size", SIZE, "--json"], cwd=root, env=server.environment)
        summary = json.loads(timing.stdout)
        return {
            "delivered": summary["added"],
            "rejected": sum(summary["rejected"].values()),
            "requests": len(server.calls),
            "requests/item": round(len(server.calls) / SIZE, 2),
            "characters/item": round(sum(call.characters for call in server.calls) / SIZE),
            "wall_s": round(timing.wall_s, 1),
            "cpu_s": round(timing.cpu_s, 1),
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--latency", type=float, default=0.5, help="seconds that each reply takes")
    latency_s = parser.parse_args().latency
    documents = rows("synth_workload.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        corpora = {
            f"{count} documents": write_rows(Path(folder, f"{count}.jsonl"), documents[:count])
            for count in (50, 500)
        }
        for name, corpus in {**corpora, "docs_en": DATA / "docs_en", "docs_zh": DATA / "docs_zh"}.items():
            figures = ", ".join(f"{key} {value:,}" for key, value in measure(corpus, latency_s).items())
            print(f"{name}: {figures}", flush=True)


if __name__ == "__main__":
    main()
