"""How the work of scanning a log divides between the caller and two Dask workers on this machine."""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.common import write_rows
from benchmarks.log_scale import events
from goldlist import parallel
from goldlist.config.logs import LogSettings
from goldlist.logs import scan
from goldlist.logs.sampling import frame_size
from tests.fakes.dask_cluster import DaskCluster

KEEP = frame_size(300)
KEYS_A_PART = 48_000


def cpu_s(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def scanning(lines):
    with tempfile.TemporaryDirectory() as scratch, DaskCluster(Path(scratch)) as dask:
        write_rows(log := Path(scratch) / "log.jsonl", events(lines))
        workers = [psutil.Process(worker.pid) for worker in dask.scale(2).workers]
        tallies = []
        for scheduler in (dask.address, None):
            with parallel.cluster(scheduler):
                caller, theirs = time.process_time(), cpu_s(workers)
                tallies.append(scan.scan_files([log], LogSettings(), KEEP, 0))
                print(
                    f"{'cluster' if scheduler else 'local'}: caller {time.process_time() - caller:.1f} CPU s"
                )
                if scheduler:
                    held = max(worker.memory_info().rss for worker in workers) / 2**20
                    print(f"  workers {cpu_s(workers) - theirs:.1f} CPU s, {held:.0f} MB each")
        remote, local = tallies
        same = remote.kept == local.kept and np.array_equal(remote.counts, local.counts)
        print(f"{log.stat().st_size / 2**20:,.0f} MB, {len(local.keys):,} distinct; same results: {same}")


def merging(distinct):
    """The caller's merge alone, on random keys in tallies of a part's size."""
    rng, tallies, spent = np.random.default_rng(0), [], 0.0
    for _ in range(distinct // KEYS_A_PART):
        keys = np.sort(rng.integers(0, 2**64, KEYS_A_PART, np.uint64))
        started = time.process_time()
        scan.stack(tallies, scan.Tally(keys, np.ones(KEYS_A_PART, np.int64)), KEEP)
        spent += time.process_time() - started
    started = time.process_time()
    merged = scan.merge(tallies, KEEP)
    spent += time.process_time() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"merging {len(merged.keys):,} distinct: {spent:.1f} CPU s, peak {peak:,.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--merge", type=int, metavar="DISTINCT", help="measure only the merge of so many")
    options = parser.parse_args()
    if options.merge:
        merging(options.merge)
    else:
        scanning(options.lines)


if __name__ == "__main__":
    main()
