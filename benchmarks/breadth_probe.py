"""Runs a goldlist command, and tells which model runtimes it imported."""

import cProfile
import os
import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

RUNTIMES = ("torch", "onnxruntime")


def probed(arguments, *, cwd, env=None, profile=None):
    """The timing of the whole process, and the runtimes. `profile` is a file for cProfile's figures."""
    from benchmarks.common import timed

    with tempfile.NamedTemporaryFile("r") as found:
        probe = {"PROBE_RUNTIMES": found.name, "PROBE_PROFILE": str(profile or "")}
        command = [sys.executable, "-P", __file__, *arguments]
        return timed(command, cwd=cwd, env=probe | (env or {}), ok=(0, 1, 3)), found.read().split()


def main():
    profile = os.environ["PROBE_PROFILE"]
    try:
        with cProfile.Profile() if profile else nullcontext() as profiler:
            from goldlist.__main__ import main as goldlist

            goldlist()
    finally:
        Path(os.environ["PROBE_RUNTIMES"]).write_text(" ".join(sys.modules.keys() & RUNTIMES))
        if profile:
            profiler.dump_stats(profile)


if __name__ == "__main__":
    main()
