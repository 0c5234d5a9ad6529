"""The rows about commands that have little to do, and so must be quick."""

import json
from statistics import median

from benchmarks.breadth_probe import probed
from benchmarks.common import GOLDLIST, ROOT, peer_python, timed
from benchmarks.peers_models import CONCURRENCY, LATENCY_S, MODEL
from benchmarks.peers_server import PeerServer
from benchmarks.peers_table import Line, faster
from benchmarks.review import make_workspace

CASES, RUNS = 500, 7
TARGETS = {"--help": 4, "log": 2, "diff v1 v2": 2, "review status": 2}
PEER = "DeepEval's `--help`"


def commands(scratch):
    """The commands take turns, so that a busy moment slows them alike."""
    make_workspace(scratch, CASES)
    programs = {command: [*GOLDLIST, *command.split()] for command in TARGETS}
    programs[PEER] = [peer_python("deepeval").with_name("deepeval"), "--help"]
    runs = [
        {name: timed(program, cwd=scratch).wall_s for name, program in programs.items()} for _ in range(RUNS)
    ]
    seconds = {name: median(run[name] for run in runs) for name in programs}
    for command, target in TARGETS.items():
        work = f"`{command}`" if command == "--help" else f"`{command}` on {CASES} cases"
        yield faster(work, seconds[command], PEER, seconds[PEER], target=target)


def rebuild(scratch):
    """The sample data, with all three sources."""
    data = ROOT / "data"
    sources = ["--docs", data / "handbook", "--logs", data / "log.jsonl", "--expert", data / "expert.yaml"]
    with PeerServer(LATENCY_S, CONCURRENCY, for_peer=False) as server:
        timed([*GOLDLIST, "init", scratch, *sources, "--model", MODEL], env=server.environment)
        build = ["build", "--size", "50", "--json"]
        first, _ = probed(build, cwd=scratch, env=server.environment)
        asked = len(server.calls)
        again, runtimes = probed(build, cwd=scratch, env=server.environment)
        requests = len(server.calls) - asked
    print(f"  the first build: {json.loads(first.stdout)['size']} cases, {asked} requests")
    print(f"  CPU seconds: {first.cpu_s:.1f}, then {again.cpu_s:.2f}")
    yield Line(
        "`build` again",
        f"{again.wall_s:.2f} s",
        f"the first `build`, {first.wall_s:.2f} s",
        f"{requests} requests, {' and '.join(runtimes) or 'no model'} loaded",
        "none of either, under 2 s",
        again.wall_s < 2 and not requests and not runtimes,
    )
