"""The rows that ask a language model: judging, and writing items."""

import json
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import GOLDLIST, Timing, peer_python, rows, timed, write_rows
from benchmarks.judge_cost import numbered
from benchmarks.peers_server import PeerServer
from benchmarks.peers_table import Line, faster

PROGRAMS = Path(__file__).parent / "peer_programs"
PEERS = {"ragas": "ragas", "DeepEval": "deepeval"}
MODEL = "openai:gpt-4o-mini"
JUDGES = {"OpenAI": MODEL, "Anthropic": "anthropic:claude-haiku-4-5"}
LATENCY_S = 0.5
CONCURRENCY = 16
CASES, ITEMS, SAMPLED_DOCUMENTS = 300, 50, 25


@dataclass
class Cost:
    timing: Timing
    requests: int


def cost(name, command, wanted, *, settings=None, count=None):
    """Run one whole process in an empty folder. goldlist has `settings`, and its summary holds `count`."""
    with (
        tempfile.TemporaryDirectory() as folder,
        PeerServer(LATENCY_S, CONCURRENCY, for_peer=count is None) as server,
    ):
        if settings:
            Path(folder, "goldlist.toml").write_text(settings, encoding="utf-8")
        timing = timed(command, cwd=folder, env=server.environment)
    done = count(json.loads(timing.stdout)) if count else int(timing.stdout.split()[-1])
    print(
        f"  {name}: {done} done, {len(server.calls):,} requests (at most {server.peak} at once), "
        f"{len(server.embeddings):,} for embeddings, {sum(call.characters for call in server.calls):,} "
        f"prompt characters, {timing.wall_s:.1f} s, {timing.cpu_s:.1f} CPU s",
        flush=True,
    )
    if done < wanted:
        raise SystemExit(f"{name} finished {done} of {wanted}, so the times do not compare.")
    return Cost(timing, len(server.calls))


def fastest_peer(work, arguments, wanted):
    seconds = {
        name: cost(
            name, [peer_python(peer), PROGRAMS / f"{peer}_{work}.py", *arguments], wanted
        ).timing.wall_s
        for name, peer in PEERS.items()
    }
    return min(seconds.items(), key=lambda peer: peer[1])


def judging(scratch):
    workload = rows("judge_workload.jsonl")
    cases = [numbered(row, copy) for copy in range(CASES // len(workload)) for row in workload]
    file = write_rows(scratch / "cases.jsonl", cases)
    ours = {
        sdk: cost(
            f"goldlist, {sdk} SDK",
            [*GOLDLIST, "judge", file, "--out", "judged", "--judge", model, "--json"],
            CASES,
            count=lambda summary: summary["cases"] - summary["judge_errors"],
        )
        for sdk, model in JUDGES.items()
    }
    peer = fastest_peer("judge", [file], CASES)
    yield faster(f"Judging {CASES} cases", ours["OpenAI"].timing.wall_s, *peer, target=4)
    for sdk, own in ours.items():
        wall_s, floor_s = own.timing.wall_s, own.requests * LATENCY_S / CONCURRENCY
        yield Line(
            f"Judging {CASES} cases, {sdk} SDK",
            f"{wall_s:.2f} s",
            f"requests x latency / concurrency, {floor_s:.2f} s",
            f"{wall_s / floor_s - 1:.0%} over",
            "15% over",
            wall_s <= 1.15 * floor_s,
        )


def synthesis(scratch):
    """goldlist reads every document. The peers spend requests on each one, so they get only a sample."""
    files = []
    for document in rows("synth_workload.jsonl"):
        files.append(scratch / f"{document['id']}.md")
        files[-1].write_text(document["text"], encoding="utf-8")
    ours = cost(
        "goldlist",
        [*GOLDLIST, "synth", "--size", ITEMS, "--json"],
        ITEMS,
        settings=f'[corpus]\npath = {json.dumps(str(scratch))}\n[models]\nwriter = "{MODEL}"\n',
        count=lambda summary: summary["added"],
    )
    sample = random.Random(0).sample(files, SAMPLED_DOCUMENTS)
    peer = fastest_peer("synthesis", [ITEMS, *sample], ITEMS)
    yield faster(f"{ITEMS} items from {len(files)} documents", ours.timing.wall_s, *peer, target=4)
