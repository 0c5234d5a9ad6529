"""A real Dask scheduler and worker processes on loopback, started as a user would start them."""

import json
import os
import subprocess
import sys

from tests.fakes.served import until

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SPILL_EVERYTHING = {
    "DASK_DISTRIBUTED__WORKER__MEMORY__TARGET": "0.000000001",
    "DASK_DISTRIBUTED__WORKER__MEMORY__SPILL_COMPRESSION": "False",
}


class DaskCluster:
    """Everything that its processes write, their logs included, lies under `folder`."""

    def __init__(self, folder, environment=None):
        self.folder, self.workers = folder, []
        self._environment = {
            **os.environ,
            "OMP_NUM_THREADS": "1",
            "TMPDIR": str(folder),
            **(environment or {}),
        }
        self._started = []

    def __enter__(self):
        note = self.folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", note)
        until(lambda: note.is_file() and note.read_text().rstrip().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.kill()
            process.wait()

    def scale(self, count, threads=1):
        """Start workers until `count` are alive, and wait for them to join."""
        from distributed import Client

        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ["--no-nanny", "--nthreads", threads, "--memory-limit", "4GB", "--death-timeout", "60"]
        while len(self.workers) < count:
            self.workers.append(self._start("worker", self.address, *options))
        with Client(self.address, set_as_default=False) as client:
            until(lambda: len(client.nthreads()) == count)
        return self

    def kill_worker(self):
        worker = self.workers.pop()
        worker.kill()
        worker.wait()

    def _start(self, *arguments):
        with (self.folder / f"{len(self._started)}.log").open("wb") as log:
            command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
            process = subprocess.Popen(
                command, cwd=self.folder, env=self._environment, stdout=log, stderr=log
            )
        self._started.append(process)
        return process
