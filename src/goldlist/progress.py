"""Stages report progress here and never print. A surface decides whether anyone sees it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


def task(title: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """Announce a step: `with task("Judging", len(rows)) as advance: ... advance(1)`."""
    display = _display.get()
    return display(title, total) if display else nullcontext(lambda _: None)


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
