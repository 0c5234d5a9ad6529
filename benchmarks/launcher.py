"""Runs a command, and writes its wall seconds, CPU seconds and peak megabytes to a file.

A process's peak memory starts at its parent's, so the parent has to be this small.
"""

import os
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    figures, *command = sys.argv[1:]
    started = time.perf_counter()
    _, status, used = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall_s = time.perf_counter() - started
    Path(figures).write_text(f"{wall_s} {used.ru_utime + used.ru_stime} {used.ru_maxrss / 1024}")
    sys.exit(os.waitstatus_to_exitcode(status))
