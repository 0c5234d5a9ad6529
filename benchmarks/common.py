"""What the benchmarks share: the public data, timed processes and the peers' environments."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("GOLDLIST_BENCHMARK_DATA", ROOT.parent / "shared" / "data"))
GOLDLIST = [sys.executable, "-m", "goldlist"]
NO_TELEMETRY = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "ANONYMIZED_TELEMETRY": "False",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
PEERS = {
    "ragas": ["ragas==0.4.3", "langchain-community==0.4.1", "rapidfuzz"],
    "deepeval": [
        "deepeval==4.3.1",
        "chromadb",
        "langchain",
        "langchain-community",
        "langchain-text-splitters",
        "tiktoken",
    ],
    "semhash": ["semhash>=0.5,<0.6"],
}


def rows(name):
    """The rows of a JSONL file of the public data."""
    if not (DATA / name).is_file():
        sys.exit(f"{DATA / name} is missing. Set GOLDLIST_BENCHMARK_DATA to the folder of benchmark data.")
    with (DATA / name).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, items):
    with Path(path).open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(item, ensure_ascii=False) + "\n" for item in items)
    return path


@dataclass
class Timing:
    wall_s: float
    cpu_s: float
    peak_mb: float
    stdout: str


def timed(command, *, cwd=None, env=None, ok=(0,)):
    """Run a whole process, and measure it."""
    environment = {**os.environ, **NO_TELEMETRY, **(env or {})}
    with tempfile.NamedTemporaryFile("w+") as figures:
        launch = [sys.executable, "-I", Path(__file__).with_name("launcher.py"), figures.name, *command]
        done = subprocess.run(
            list(map(str, launch)), cwd=cwd, env=environment, capture_output=True, text=True, check=False
        )
        if done.returncode not in ok:
            sys.exit(f"{command} ended with {done.returncode}:\n{done.stderr[-3000:]}")
        return Timing(*map(float, figures.read().split()), done.stdout)


def peer_python(name):
    """The Python of a peer's own environment, which is made on first use."""
    folder = ROOT / "benchmarks" / ".envs" / name
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        ready.touch()
    return python
