"""Runs the real `goldlist serve` as a process, for tests and benchmarks."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx


@contextmanager
def served(root, **client_options):
    """Yields an HTTP client for the server, with the process as its `process`."""
    command = [sys.executable, "-m", "goldlist", "serve", "--port", "0", "--json"]
    log = root / "serve.log"
    with (
        log.open("w") as errors,
        subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            until(lambda: "Listening on" in log.read_text() or process.poll() is not None, 300)
            assert process.poll() is None, log.read_text()
            url = re.search(r"http://[\d.]+:\d+", log.read_text())[0]
            with httpx.Client(base_url=url, timeout=120, **client_options) as client:
                client.process = process
                client.get("/health").raise_for_status()
                yield client
        finally:
            process.kill()


def until(condition, within_s=90):
    deadline = time.monotonic() + within_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return value
