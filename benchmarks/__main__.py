"""Measures goldlist beside its peers, and prints the ratios against the targets."""

import argparse
import compileall
import os
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from benchmarks.common import NO_TELEMETRY, ROOT
from benchmarks.peers_table import HEADER

# Each row is a function in that module. It takes a scratch folder, and yields lines of the table.
ROWS = {
    "commands": "peers_commands",
    "rebuild": "peers_commands",
    "synthesis": "peers_models",
    "judging": "peers_models",
    "dedup": "peers_local",
    "pairs": "peers_local",
    "embedding": "peers_local",
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"some of {', '.join(ROWS)}; all by default")
    chosen = parser.parse_args().rows or ROWS
    if unknown := set(chosen) - set(ROWS):
        parser.error(f"there is no row '{min(unknown)}': choose from {', '.join(ROWS)}")
    os.environ.update(NO_TELEMETRY)
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip has done for the peers
    lines, broken = [], False
    for row in chosen:
        print(row, flush=True)
        started = time.perf_counter()
        try:
            with tempfile.TemporaryDirectory() as scratch:
                lines += getattr(import_module(f"benchmarks.{ROWS[row]}"), row)(Path(scratch))
        except SystemExit as reason:
            print(f"  not measured: {reason}")
            broken = True
        print(f"  this row took {time.perf_counter() - started:.0f} s", flush=True)
    print("\nSeconds are wall time of whole processes, imports included. Embedding leaves out loading.\n")
    print(HEADER, *lines, sep="\n")
    sys.exit(broken)


if __name__ == "__main__":
    main()
