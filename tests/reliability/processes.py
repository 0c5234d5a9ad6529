"""Runs commands as real processes that can be killed, starved or interrupted.

They are forked from a server that has done the imports, so that each starts in milliseconds.
"""

import contextlib
import itertools
import json
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.reliability.warm"])
_ROOT = Path(__file__).parents[2]
_PATIENCE_S = 120
_STEPS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "shutil.rmtree", "sqlite3.connect"}


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def document(self):
        return json.loads(self.stdout)


class Command:
    """`prepare` runs in the new process first. Standard input is a pipe on which nothing ever arrives."""

    def __init__(self, folder, *arguments, prepare=None):
        self._output = tempfile.TemporaryDirectory()
        work = (folder, [str(part) for part in arguments], dict(os.environ), self._output.name, prepare)
        self._process = _FORKS.Process(target=_main, args=work)
        with contextlib.chdir(_ROOT):  # The server starts with the first command, and imports from there.
            self._process.start()

    def send(self, number):
        os.kill(self._process.pid, number)

    def wait(self, seconds=_PATIENCE_S, faultless=True):
        self._process.join(seconds)
        hung = self._process.is_alive()
        self._process.kill()
        with self._output as folder:
            stdout, stderr = (Path(folder, name).read_text(errors="replace") for name in ("1", "2"))
        assert not hung, f"still running after {seconds} s: {stderr}"
        assert not (faultless and "Traceback" in stderr), stderr
        return Outcome(self._process.exitcode, stdout, stderr)


def goldlist_in(folder, *arguments, status=0, prepare=None):
    """Run a command with --json to its end, and return its document."""
    outcome = Command(folder, *arguments, "--json", prepare=prepare).wait()
    assert outcome.status == status, outcome.stdout + outcome.stderr
    return outcome.document


def at_replacement(number, fault, folder):
    """Call `fault` just before a file below `folder` takes its name for the `number`th time."""
    left = number

    def hook(event, arguments):
        nonlocal left
        if event == "os.rename" and Path(arguments[1]).resolve().is_relative_to(folder):
            left -= "cache" not in Path(arguments[1]).parts
            if left == 0:
                left -= 1
                fault()

    sys.addaudithook(hook)


def at_step(number, fault, folder, tally=None):
    """Call `fault` before the `number`th time that anything below `folder` is opened, made, moved or removed.

    The file `tally` grows by a byte with each of these steps.
    """
    steps, counter = itertools.count(1), os.open(tally or os.devnull, os.O_WRONLY | os.O_CREAT)

    def hook(event, arguments):
        if event in _STEPS and str(folder) in os.path.abspath(str(arguments[0])):  # noqa: PTH100
            os.write(counter, b".")
            if next(steps) == number:
                fault()

    sys.addaudithook(hook)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def limit_files(size):
    """No file can grow past `size` bytes, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def limit_memory(more):
    """Allow `more` bytes beyond what the process holds."""
    held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (held + more, held + more))


def _main(folder, arguments, environment, output, prepare):
    import tests.reliability.warm  # noqa: F401
    from goldlist.__main__ import main

    os.environ.clear()
    os.environ.update(environment, GOLDLIST_DEBUG="1")
    os.chdir(folder)
    os.dup2(os.pipe()[0], 0)
    sys.stdin = os.fdopen(0)
    for stream in (1, 2):
        os.dup2(os.open(Path(output, str(stream)), os.O_WRONLY | os.O_CREAT), stream)
    sys.argv = ["goldlist", *arguments]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if prepare:
        prepare()
    main()
