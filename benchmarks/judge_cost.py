"""What `goldlist judge` costs in requests, prompt size and time, against a loopback server."""

import json
import random
import tempfile
from pathlib import Path

from benchmarks.common import DATA, GOLDLIST, rows, timed, write_rows
from goldlist.config.models import LlmSettings
from tests.fakes.llm_server import FakeLlmServer

MODELS = ("openai:gpt-4o-mini", "anthropic:claude-sonnet-5-6")
LATENCY_S = 0.5
WORKLOAD = DATA / "judge_workload.jsonl"


def judge(server, file, out, model, *options):
    """The summary, the timing and the requests of one whole command."""
    before = len(server.calls)
    command = [*GOLDLIST, "judge", file, "--out", out, "--judge", model, "--json", *options]
    timing = timed(command, cwd=out.parent, env=server.environment, ok=(0, 3))
    return json.loads(timing.stdout), timing, server.calls[before:]


def show(label, summary, timing, calls):
    cases = summary["cases"]
    characters = sum(call.characters for call in calls)
    print(
        f"  {label:<24} {len(calls) / cases:4.2f} requests and {characters / cases:6,.0f} "
        f"characters a case, {cases - summary['judge_errors']}/{cases} scored, "
        f"{timing.wall_s:.1f} s ({timing.cpu_s:.1f} CPU s)"
    )


def numbered(row, copy):
    """A copy that shares no question or passage with the others."""
    contexts = [f"{context} ({copy})" for context in row["contexts"]]
    return {**row, "question": f"{row['question']} ({copy})", "contexts": contexts}


def measure(model, scratch):
    many = [numbered(row, copy) for copy in range(6) for row in rows(WORKLOAD.name)]
    with FakeLlmServer(LATENCY_S) as server:
        show("all metrics", *judge(server, WORKLOAD, scratch / "all", model))
        show("a second time", *judge(server, WORKLOAD, scratch / "all", model))
        show("strict rubric", *judge(server, WORKLOAD, scratch / "strict", model, "--rubric", "strict"))

        summary, timing, calls = judge(
            server, write_rows(scratch / "many.jsonl", many), scratch / "many", model
        )
        show(f"{len(many)} cases", summary, timing, calls)
        floor = len(calls) * LATENCY_S / LlmSettings().concurrency
        print(f"    {timing.wall_s / floor - 1:.1%} over requests x latency / concurrency ({floor:.2f} s)")

        for seed in range(3):
            chance = random.Random(seed)
            server.fault = lambda _, chance=chance: chance.choices([429, "truncated", None], [10, 5, 85])[0]
            show(f"10% 429, 5% truncated #{seed}", *judge(server, WORKLOAD, scratch / f"faults{seed}", model))


def main():
    for model in MODELS:
        print(model)
        with tempfile.TemporaryDirectory() as scratch:
            measure(model, Path(scratch))


if __name__ == "__main__":
    main()
