"""Shows progress on standard error: a bar on a terminal, a few lines in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import TYPE_CHECKING

from goldlist.cli.output import plain
from goldlist.progress import Advance, Display

if TYPE_CHECKING:
    from rich.console import Console

_LOG_EVERY_S = 15


def meter() -> Display:
    show = _bar if sys.stderr.isatty() else partial(_lines, set())
    return lambda title, total: show(plain(title), total)


@cache
def _console() -> "Console":
    """Nested bars must share one."""
    from rich.console import Console

    return Console(stderr=True)


@contextmanager
def _bar(title: str, total: int | None) -> Iterator[Advance]:
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    count = [MofNCompleteColumn()] if total else []
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), *count, TimeElapsedColumn()]
    with Progress(*columns, console=_console(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def _lines(announced: set[str], title: str, total: int | None) -> Iterator[Advance]:
    done, shown = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, shown
        done += steps
        if time.monotonic() - shown > _LOG_EVERY_S:
            shown = time.monotonic()
            print(f"{title}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)

    if title not in announced:
        announced.add(title)
        print(f"{title}...", file=sys.stderr)
    yield advance
